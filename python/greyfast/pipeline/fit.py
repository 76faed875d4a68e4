"""The public face of every fitted forecaster, written once."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from greyfast.data.arrays import Layout, as_panel, restore
from greyfast.data.horizon import Horizon
from greyfast.data.readings import Arranged, Readings
from greyfast.limits import check_integer
from greyfast.panel import Array, Floats, Panel, Ragged
from greyfast.pipeline.batch import BatchSolution
from greyfast.pipeline.diagnostics import Diagnostics, diagnose
from greyfast.pipeline.intervals import ROOM, Levels, read_levels, write_bands
from greyfast.pipeline.run import Forecast, empty_bands, finish
from greyfast.pipeline.solution import Solver
from greyfast.pipeline.summary import Summary, write_summary
from greyfast.status import NAMES, Outcome, StatusArray, present, warn


class Fit:
    """A forecaster fitted to one series or to a batch. Its results keep the input's shape."""

    def __init__(
        self,
        model: Solver,
        readings: Readings,
        data: Arranged,
        layout: Layout,
        fallback: Solver | None,
    ) -> None:
        self.model = model
        self._readings, self._layout, self._fallback = readings, layout, fallback
        self._solved = BatchSolution(model, data)
        status = self._solved.status
        readings.refuse_wrong_freq(status)
        self._rescued: BatchSolution | None = None
        if fallback is not None and status.any():
            self._rescued = BatchSolution(fallback, readings.take(np.flatnonzero(status)).arrange())
        replaced = np.count_nonzero(self._rescued.status == 0) if self._rescued else 0
        self._outcome = Outcome(
            model.name, status, model._shortest(data.driver_count), int(replaced)
        )

    @property
    def status(self) -> str | StatusArray:
        """Either "ok" or why the model could not be fitted."""
        return present(self._solved.status.copy(), self._layout == "single")

    @cached_property
    def params(self) -> dict[str, Any]:
        """The model's parameters by name; NaN for a failed series."""
        return {name: self._per_series(each) for name, each in self._solved.params().items()}

    @cached_property
    def limit(self) -> Any:
        """The value that the forecast tends to, where the model saturates; otherwise NaN."""
        return self._per_series(self._solved.limit())

    @cached_property
    def fitted(self) -> Floats | Ragged:
        """The in-sample value at each reading; NaN where the model has none."""
        return restore(self._fitted(), self._layout)

    @cached_property
    def residuals(self) -> Floats | Ragged:
        """Each reading less its fitted value."""
        fitted = self._fitted()
        with np.errstate(all="ignore"):
            residuals = self._series.values - fitted.values
        return restore(fitted.like(residuals), self._layout)

    def predict(
        self,
        h: int | None = None,
        *,
        at: Any = None,
        X_future: Any = None,
        level: float | Sequence[float] | None = None,
        return_status: bool = False,
    ) -> Any:
        """Forecasts each series.

        Args:
            h: How many steps to forecast after the series' last time; 6 by default.
            at: In place of `h`, the times to forecast: one row for all series, or a row for each.
            X_future: The drivers at those times. By default, the rows at the end of `X`.
            level: If given, the result is `(forecast, lower, upper)`; see `interval`.
            return_status: Whether to return each series' status after the rest.
        """
        result = self._predict(Horizon.of(h, at, self._readings, X_future), read_levels(level))
        answer = result.deliver(self._layout == "single", return_status, level)
        warn([self._news(result.outcome)])
        return answer

    def interval(
        self,
        h: int | None = None,
        level: float | Sequence[float] = 95,
        *,
        at: Any = None,
        X_future: Any = None,
    ) -> tuple[Floats, Floats]:
        """The lower and upper bounds of the forecast, from the model's rolling-origin errors.

        Args:
            level: The share of later readings, in percent, that should fall within the bounds.
                A list of levels gives each bound a leading axis.
        """
        if not read_levels(level):
            raise ValueError("an interval needs a level, such as 95")
        _, lower, upper = self.predict(h, at=at, X_future=X_future, level=level)
        return lower, upper

    def diagnostics(self) -> dict[str, Any]:
        """The in-sample checks and grades, by name. They do not measure forecast accuracy.

        Names in the plural, such as "relative_errors", have a value for each reading.
        """
        checks = self._diagnose()
        result = {name: self._per_series(each) for name, each in checks.per_series.items()}
        for name, values in checks.per_reading.items():
            given = self._series.like(self._solved.data.as_given(values))
            result[name] = restore(given, self._layout)
        return result

    def summary(self, series: int = 0) -> str:
        """Prints one series' equation, table of errors and grades, and returns the text."""
        rows, code = self._readings.row_count, self._solved.status
        i = check_integer("series", series, -rows, rows - 1) % rows
        heading = repr(self.model) + (
            f", series {i} of {rows:,}" if self._layout != "single" else ""
        )
        if code[i]:
            lines = [f"{heading} failed ({NAMES[code[i]]}): {self._outcome.cause(code[i])}"]
        else:
            solved, own = self._solved, slice(i, i + 1)
            readings = solved.data.series.take(own)
            fitted = solved.data.series.like(solved.fitted()).take(own).values
            checks = diagnose(readings, fitted, solved.development()[own], self.model._accumulated)
            params = {name: each[i] for name, each in solved.params().items()}
            table = readings.values, fitted, checks.per_reading["relative_errors"]
            scores = {name: each.tolist()[0] for name, each in checks.per_series.items()}
            equations, limit = self.model._equations(params), solved.limit()[i]
            lines = write_summary(heading, equations, params, limit, table, scores)
        text = Summary("\n".join(lines))
        print(text)
        return text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fit, with its readings, to a file that `greyfast.load` opens."""
        from greyfast.saving import fits

        fits.save(self, path)

    def plot(
        self,
        h: int | None = None,
        *,
        at: Any = None,
        X_future: Any = None,
        level: Any = 80,
        series: int | Sequence[int] | None = None,
        ax: Any = None,
    ) -> Any:
        """Draws the readings, fitted values, forecast and band, and returns the matplotlib figure.

        Args:
            level: The band's level, a list of levels, or None for no band.
            series: Which series of a batch to draw; the first six by default.
            ax: The axes to draw on, one for each series. By default, those of a new figure.
        """
        from greyfast.plots.fits import plot_fit

        return plot_fit(self, h, at, X_future, level, series, ax)

    @property
    def _series(self) -> Panel:
        return as_panel(self._readings.source)

    def _per_series(self, values: Array) -> Any:
        if self._layout != "single":
            return values
        return values[0] if values.ndim > 1 else values.tolist()[0]

    def _predict(self, horizon: Horizon, levels: Levels = ()) -> Forecast:
        model, readings = self.model, self._readings
        values, status = self._solved.forecast(horizon)
        if (bands := empty_bands(levels, *values.shape)) is not None:
            for rows in readings.pieces(horizon.h + ROOM):
                data, ahead = readings.take(rows).arrange(), horizon.take(rows)
                write_bands(model, data, ahead, values[rows], levels, bands[:, :, rows])
        return finish(model, readings, horizon, self._fallback, values, status, levels, bands)

    def _news(self, outcome: Outcome) -> Outcome:
        """Leaves out the failures that the fit has already warned of."""
        fresh = outcome.codes * (self._solved.status == 0)
        replaced = max(0, outcome.replaced - self._outcome.replaced)
        return outcome._replace(codes=fresh, replaced=replaced)

    def _fitted(self) -> Panel:
        values = self._solved.data.as_given(self._solved.fitted())
        if self._rescued:
            rescued = self._rescued.data.as_given(self._rescued.fitted())
            values[self._series.spread(self._solved.status != 0)] = rescued
        return self._series.like(values)

    def _diagnose(self) -> Diagnostics:
        solved = self._solved
        return diagnose(
            solved.data.series, solved.fitted(), solved.development(), self.model._accumulated
        )

    def __repr__(self) -> str:
        return f"<Fit of {self.model!r} to {self._readings.row_count:,} series>"
