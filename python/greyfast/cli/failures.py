"""Keeps count of the series that failed or look wild, and lists them."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from greyfast.cli.messages import Exit, in_options
from greyfast.pipeline.forecaster import Forecaster
from greyfast.status import CAUSES, NAMES, Code, is_failure, wants_fallback

_LISTED = 20  # ids for each cause
_COLUMNS = ("id", "model", "status", "cause", "forecast")
_FAILED, _WANTS_FALLBACK = (
    pl.col("status").is_in(NAMES[test(np.array(list(Code), np.uint8))].tolist())
    for test in (is_failure, wants_fallback)
)


class Failures:
    """The series of a command's pieces that need attention."""

    def __init__(
        self, models: Sequence[Forecaster], has_fallback: bool, drivers: int, held_out: int
    ) -> None:
        shortest = {model.name: model._shortest(drivers) + held_out for model in models}
        self._causes = {
            model.name: {
                code.name.lower(): in_options(cause.format(shortest=shortest[model.name]))
                for code, cause in CAUSES.items()
            }
            for model in models
        }
        for causes in self._causes.values() if held_out else ():
            causes[Code.TOO_SHORT.name.lower()] += (
                f", of which --horizon, --windows and --step hold out {held_out:,}"
            )
        self._has_fallback = has_fallback
        self._marked: list[pl.DataFrame] = []
        self._lost = 0
        self.series = 0

    def add(self, status: pl.DataFrame, forecasts: Callable[[], pl.DataFrame]) -> None:
        """Takes the statuses of some series. Their forecasts tell if the fallback failed too."""
        self.series += len(status)
        for model in self._causes:
            marked = status.select(id=pl.nth(0), model=pl.lit(model), status=model)
            marked = marked.filter(pl.col("status") != "ok")
            outcome = pl.when(_FAILED).then(pl.lit("none")).otherwise(pl.lit("kept"))
            if self._has_fallback and len(marked):
                given = forecasts().filter(pl.col(model).is_not_nan()).to_series().unique()
                replaced = _WANTS_FALLBACK & pl.col("id").is_in(given.implode())
                outcome = pl.when(replaced).then(pl.lit("fallback")).otherwise(outcome)
            marked = marked.with_columns(forecast=outcome)
            self._lost += int((marked["forecast"] == "none").sum())
            self._marked.append(marked)

    @property
    def all_failed(self) -> bool:
        return self._lost == self.series * len(self._causes)

    @property
    def exit_code(self) -> Exit:
        return Exit.SOME_FAILED if self._lost else Exit.SUCCESS

    @property
    def any_wild(self) -> bool:
        wild = {"status": Code.SUSPECT.name.lower(), "forecast": "kept"}
        return any(len(marked.filter(**wild)) for marked in self._marked)

    def table(self) -> pl.DataFrame:
        causes = [
            (model, *cause) for model, known in self._causes.items() for cause in known.items()
        ]
        known = pl.DataFrame(causes, ["model", "status", "cause"], orient="row")
        marked = pl.concat(self._marked)
        return marked.join(known, on=["model", "status"], maintain_order="left").select(_COLUMNS)

    def lines(self) -> list[str]:
        lines, cut_short = [], False
        outcomes = {
            "none": "failed",
            "kept": "look wild",
            "fallback": "got the fallback's forecast",
        }
        groups = pl.concat(self._marked).group_by(
            "model", "status", "forecast", maintain_order=True
        )
        for model, status, outcome, count, ids in groups.agg(
            pl.len(), pl.col("id").head(_LISTED)
        ).rows():
            told = "need a look" if status == Code.DOUBTFUL.name.lower() else outcomes[outcome]
            more = f" and {count - len(ids):,} more" if count > len(ids) else ""
            cut_short |= bool(more)
            lines += [
                f"{model}: {count:,} of {self.series:,} series {told} ({status}): "
                f"{self._causes[model][status]}",
                f"  {', '.join(map(repr, ids))}{more}",
            ]
        return lines + ["--status FILE lists them all"] * cut_short
