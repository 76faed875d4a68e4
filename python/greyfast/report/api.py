"""`Report`."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from greyfast.atomic import replacing
from greyfast.data.arrays import as_panel
from greyfast.frames.arguments import TableOptions, read_models, read_table
from greyfast.frames.columns import take
from greyfast.limits import check_number, check_size
from greyfast.panel import Array, Ints, runs
from greyfast.pipeline.forecaster import Forecaster, check_forecaster
from greyfast.pipeline.intervals import read_levels
from greyfast.pipeline.results import columns_of
from greyfast.pipeline.solution import DriverUse
from greyfast.report.figures import Figures
from greyfast.report.notes import spell, write_notes
from greyfast.report.page import page_times, write_page
from greyfast.report.risk import Risk, assess
from greyfast.report.threshold import Limits, guard, read_threshold
from greyfast.status import CAUSES, NAMES, warn

MAX_SERIES = 100_000
MAX_POINTS = 5_000_000  # readings and forecasts together, which make a page of about 200 MB

_RISKS = [risk.name.lower() for risk in Risk]
_TIMES = ("last_time", "forecast_time", "crossing", "earliest_crossing", "searched_until")


class Report:
    """A monitoring report on a long table: where each series is heading, and when it will cross a
    limit. The arguments that are not listed here are those of `greyfast.forecast`.

    Args:
        model: One forecaster; `AutoGrey()` by default.
        level: The level of the band, in percent, or None for no band.
        threshold: The limit. The readings show which side of it is unsafe, and `limits` tells the
            outcome. To say it yourself, give `(low, high)`, with None for an open side.
        title: The page's heading.
        unit: The unit of the readings, such as "mm", for the page's labels.

    Attributes:
        limits: `(low, high)`. A value at or past either has crossed.
    """

    def __init__(
        self,
        df: Any,
        model: Forecaster | None = None,
        *,
        h: int | None = None,
        at: Any = None,
        level: float | None = 80,
        threshold: float | tuple[float | None, float | None] | None = None,
        freq: Any = None,
        duplicates: str | None = None,
        absent: str | None = None,
        fallback: Forecaster | None = None,
        id_col: str = "unique_id",
        time_col: str = "ds",
        target_col: str = "y",
        title: str = "Monitoring report",
        unit: str = "",
    ) -> None:
        self.title, self.unit = title, unit
        self.model = model = _read_model(model, fallback, (id_col, time_col))
        levels = () if level is None else read_levels(check_number("level", level, 0))
        limit, columns = read_threshold(threshold), (id_col, time_col, target_col)
        options = TableOptions(columns, None, freq, duplicates, absent)
        self._source = source = read_table(df, options)
        horizon, count = source.horizon(h, at), source.readings.row_count
        if horizon.at is not None:
            times = np.unique(horizon.at)
            horizon = horizon._replace(h=times.size, at=times[None])
        if count == 0:
            raise ValueError("df has no rows, so there is nothing to report")
        check_size("the number of series in a report", count, MAX_SERIES)
        readings = as_panel(source.readings.source).values.size
        check_size("readings and forecasts in a report", readings + count * horizon.h, MAX_POINTS)

        self._figures = figures = Figures(source.readings, model, fallback, horizon, levels)
        self.limits = (
            limit if isinstance(limit, Limits) else guard(limit, figures.first, figures.last)
        )
        self._risks = None if self.limits == Limits() else assess(figures, self.limits)
        self._order = self._rank()
        warn([figures.result.outcome._replace(advice=figures.advice)], source.ids_of)

    @cached_property
    def table(self) -> Any:
        """A row for each series, in the page's order, with all of the page's figures for it."""
        source, order = self._source, self._order
        columns = {"status": take(source.text("", NAMES.tolist()), self._codes)}
        if self._risks:
            columns = {"risk": take(source.text("", _RISKS), self._risks.grade[order]), **columns}
        named = {name: column.to_native() for name, column in columns.items()}
        for name, values in self._columns().items():
            named[name] = source.times.write(values).to_native() if name in _TIMES else values
        named |= {f"param_{name}": each[order] for name, each in self._figures.params.items()}
        taken = source.columns.id_col
        named = {name + "_" * (name == taken): values for name, values in named.items()}
        return source.frame([take(source.ids, order)], named)

    @cached_property
    def forecast(self) -> Any:
        """The table that `greyfast.forecast` would give."""
        figures = self._figures
        return self._source.per_time(figures.ticks, columns_of([figures.result], figures.levels))

    @cached_property
    def status(self) -> Any:
        """A row for each series, sorted by id, with its status under the model's name."""
        return self._source.statuses([self._figures.result.outcome])

    def html(self) -> str:
        """The page, which needs no other file and no network."""
        return write_page(str(self.title), self._content())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, whole or not at all."""
        with replacing(path) as draft:
            draft.write_bytes(self.html().encode())

    def __repr__(self) -> str:
        return f"<Report of {self.model!r} on {self._order.size:,} series>"

    def _rank(self) -> Ints:
        figures, by_id = self._figures, self._source.by_id()
        by_rate = -np.abs(figures.rate), np.isnan(figures.result.values[:, 0])
        keys = self._risks.keys if self._risks else by_rate
        order: Ints = by_id[np.lexsort([key[by_id] for key in keys])]
        return order

    @property
    def _codes(self) -> Ints:
        return self._figures.result.outcome.codes[self._order].astype(np.int64)

    def _columns(self) -> dict[str, Array]:
        """The figures that the table and the page share."""
        figures, risks = self._figures, self._risks
        columns = {
            "readings": figures.past.values.lengths,
            "last_time": figures.last_time,
            "last": figures.last,
            "rate": figures.rate,
            "forecast_time": figures.ticks[:, -1],
            "forecast": figures.result.values[:, -1],
            "lo": figures.lo[:, -1],
            "hi": figures.hi[:, -1],
            "final_value": figures.final_value,
        }
        if risks:
            columns |= {
                "crossing": risks.crossing.ticks,
                "crossed_limit": risks.crossing.limit,
                "earliest_crossing": risks.earliest,
                "searched_until": risks.searched_until,
            }
        columns |= {"replaced": figures.replaced, **figures.backtest, **figures.grades}
        return {name: values[self._order] for name, values in columns.items()}

    def _content(self) -> Mapping[str, Any]:
        """What the page's script is given."""
        figures, order, time_type = self._figures, self._order, self._figures.time_type
        past, result = figures.past, figures.result
        places = runs(past.values.bounds[order], past.values.lengths[order])
        series = {
            name: page_times(values, time_type) if name in _TIMES else values
            for name, values in self._columns().items()
        }
        return {
            "model": spell(self.model),
            "model_name": str(self.model.name),
            "fallback": figures.fallback and spell(figures.fallback),
            "level": figures.levels[0] if figures.levels else None,
            "limits": self.limits,
            "unit": str(self.unit),
            "times": time_type.holds,
            "notes": list(write_notes(figures, self._risks is not None).items()),
            # What follows a semicolon is advice for the caller, not for the page's reader.
            "causes": {
                NAMES[code]: result.outcome.cause(code).partition(";")[0] for code in CAUSES
            },
            "ids": list(map(str, self._source.ids_of(order))),
            "statuses": NAMES[self._codes].tolist(),
            "risks": self._risks and np.take(_RISKS, self._risks.grade[order]).tolist(),
            "series": series,
            "params": [(name, each[order]) for name, each in figures.params.items()],
            "readings": {
                "times": page_times(past.ticks[places], time_type),
                "values": past.values.values[places],
                "fitted": figures.fitted[places],
            },
            "steps": figures.horizon.h,
            "ahead": {
                "times": page_times(figures.ticks[order], time_type),
                "values": result.values[order],
                "lo": figures.lo[order],
                "hi": figures.hi[order],
            },
        }


def _read_model(model: Any, fallback: Any, columns: tuple[str, str]) -> Forecaster:
    if model is not None:
        check_forecaster("model", model)
    if fallback is not None:
        check_forecaster("fallback", fallback)
    (chosen,) = read_models(model, columns)
    for each in (chosen, fallback or chosen):
        if each._driver_use == DriverUse.REQUIRED:
            raise ValueError(f"{each.name} needs drivers, which a report does not take")
    return chosen
