"""Tells a row of totals from a series that is only named like one."""

import re
from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from greyfast.files import words
from greyfast.panel import Bools, Floats


class _Summary(NamedTuple):
    """Of each column of some rows."""

    readings: Floats
    total: Floats
    least: Floats
    most: Floats

    @staticmethod
    def of(rows: Floats) -> "_Summary":
        least, most = (end.reduce(rows, initial=np.nan) for end in (np.fmin, np.fmax))
        return _Summary(np.sum(rows == rows, axis=0), np.nansum(rows, axis=0), least, most)

    def joined(self, other: "_Summary") -> "_Summary":
        least, most = np.fmin(self.least, other.least), np.fmax(self.most, other.most)
        return _Summary(self.readings + other.readings, self.total + other.total, least, most)

    def is_given_by(self, name: str, row: Floats) -> bool:
        """Whether the row holds what its name says, to the digits that it shows."""
        shown = (row == row) & (self.readings > 0)
        digit = next((10.0**-n for n in range(9) if np.all((row.round(n) == row)[shown])), 0)
        count = np.maximum(self.readings, 1)
        slack: Floats | float
        if re.match(words.SUM, name, re.IGNORECASE):
            figures, slack = [self.total], digit * np.sqrt(count)  # each part is rounded too
        elif re.match(words.MEAN, name, re.IGNORECASE):
            figures, slack = [self.total / count], digit
        else:
            figures, slack = [self.least, self.most], 0  # the greatest settlement may be negative
        close = (np.abs(row - figure) <= slack + 1e-9 * np.abs(row) for figure in figures)
        return bool(shown.any() and any(agrees[shown].all() for agrees in close))


class Totals:
    """Goes through a table's batches. A total is that of the table, or of the rows next to it."""

    def __init__(self, columns: int) -> None:
        self._whole = _Summary.of(np.empty((0, columns)))

    @np.errstate(invalid="ignore", over="ignore")
    def among(self, rows: Floats, names: pl.Series) -> Bools:
        """Which rows are totals. `names` is null except where a row's name sounds like one."""
        named = names.is_not_null().to_numpy()
        edges = [0, *np.flatnonzero(named[1:] != named[:-1]) + 1, len(rows)]
        runs = [_Summary.of(rows[start:end]) for start, end in pairwise(edges)]
        for run in runs[int(named[:1].any()) :: 2]:
            self._whole = self._whole.joined(run)

        are_totals = np.zeros(len(rows), bool)
        for row in np.flatnonzero(named).tolist():
            place = bisect(edges, row) - 1
            beside = [runs[i] for i in (place - 1, place + 1) if 0 <= i < len(runs)]
            are_totals[row] = any(
                s.is_given_by(names[row], rows[row]) for s in [self._whole, *beside]
            )
            if not are_totals[row]:
                self._whole = self._whole.joined(_Summary.of(rows[row : row + 1]))
        return are_totals
