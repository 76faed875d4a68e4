"""`greyfast.compare`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from greyfast.evaluation.backtest import Backtest, Plan
from greyfast.evaluation.scores import METRICS, rank, score, summarise, tally
from greyfast.frames.arguments import Models, TableOptions, read_models
from greyfast.frames.validation import hold_out, tabulate
from greyfast.limits import check_choice, check_number
from greyfast.models.baselines import Drift, Naive
from greyfast.pipeline.forecaster import Forecaster
from greyfast.pipeline.intervals import read_levels

if TYPE_CHECKING:
    from greyfast.frames.table import LongTable


def compare(
    df: Any,
    models: Models | None = None,
    h: int | None = None,
    *,
    n_windows: int = 3,
    step_size: int = 1,
    level: float = 80,
    by: str = "mase",
    freq: Any = None,
    fallback: Forecaster | None = None,
    duplicates: str | None = None,
    absent: str | None = None,
    id_col: str = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    X_cols: Sequence[str] | None = None,
) -> Comparison:
    """Ranks models by their errors in `cross_validate`, always beside `Naive` and `Drift`.

    Args:
        level: The level of the interval whose coverage is measured.
        by: What decides the rank: "mae", "rmse", "smape", "mase", or "coverage" (its distance from
            the level).
    """
    check_choice("by", by, METRICS)
    levels = read_levels(check_number("level", level, 0))
    if id_col in ("model", "rank", *METRICS):
        raise ValueError(f"the result has a column {id_col!r} of its own: rename the id column")
    options = TableOptions((id_col, time_col, target_col), X_cols, freq, duplicates, absent)
    chosen = read_models(models, ())
    chosen += [baseline for baseline in (Naive(), Drift()) if baseline not in chosen]
    chosen = read_models(chosen, (*options.columns, "cutoff"))
    table, test = hold_out(df, options, chosen, Plan.of(h, n_windows, step_size), fallback, levels)
    return Comparison(table, test, levels[0], by)


class Comparison:
    """Held-out scores, as tables of the input's kind. `smape` and `coverage` are in percent."""

    def __init__(self, table: LongTable, test: Backtest, level: float, by: str) -> None:
        self._table, self._test, self.level, self.by = table, test, level, by
        self._names = [result.outcome.model for result in test.results]
        self._scores = score(test)

    @cached_property
    def overall(self) -> Any:
        """A row for each model, the best first, with the mean of its scores over the series.

        `failed` counts the series that it has no score for. It is given `Naive`'s scores there.
        """
        return Comparison.pool([self])

    @staticmethod
    def pool(parts: Iterable[Comparison]) -> Any:
        """The `overall` table of a comparison that was made in parts, each with its own series."""
        totals: Any = 0
        for part in parts:
            totals += tally(part._scores, part._names.index("Naive"))
        scores = summarise(totals)
        ranks = rank(scores, part.by, part.level)
        order = np.argsort(ranks, kind="stable")
        columns = {name: values[order] for name, values in {"rank": ranks, **scores}.items()}
        return part._table.of_models([part._names[i] for i in order], columns)

    @cached_property
    def per_series(self) -> Any:
        """A row for each model of each series, sorted by id and then as the models were given."""
        ranks = rank(self._scores, self.by, self.level)
        return self._table.per_model(self._names, {"rank": ranks, **self._scores})

    @cached_property
    def forecasts(self) -> Any:
        """The table that `cross_validate` would give."""
        return tabulate(self._table, self._test, (self.level,))

    @cached_property
    def status(self) -> Any:
        """A row for each series, and a column of statuses for each model."""
        return self._table.statuses(self._test.outcomes)

    def __repr__(self) -> str:
        heading = f"Held-out scores over {len(self._table.ids):,} series, ranked by {self.by}"
        return f"{heading}; coverage of the {self.level:g}% interval\n{self.overall}"
