"""Tells of the readings that the default model has passed over."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

import greyfast as gf

_EXAMPLES = 3


class Oddities:
    """The first few outliers in a command's pieces, if an `AutoGrey` is among its models."""

    def __init__(self, models: Sequence[gf.Forecaster]) -> None:
        self._model = next((model for model in models if isinstance(model, gf.AutoGrey)), None)
        self._examples: list[str] = []

    def look(self, rows: pl.DataFrame, keywords: Mapping[str, Any]) -> None:
        if self._model is None or len(self._examples) >= _EXAMPLES:
            return
        # The user's names for the columns could be those of the findings.
        names = {"id_col": "id", "time_col": "time", "target_col": "value"}
        rows = rows.select(
            **{name: rows.get_column(keywords[role]) for role, name in names.items()}
        )
        found = gf.outliers(rows, season_length=self._model.season_length, **{**keywords, **names})
        for series, time, value, _, _ in found.filter(kind="outlier").head(_EXAMPLES).rows():
            self._examples.append(f"{value:.10g} at {time} in {series!r}")

    def lines(self) -> list[str]:
        if self._model is None or not self._examples:
            return []
        return [
            f"{self._model.name} passed over odd readings, such as "
            f"{', '.join(self._examples[:_EXAMPLES])}",
            "  `greyfast outliers` lists them all, and --missing names a mark for no reading",
        ]
