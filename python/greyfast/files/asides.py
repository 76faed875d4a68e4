"""Sets aside the rows that are not readings, and accounts for each."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from greyfast.files import words
from greyfast.files.numbers import Numbers
from greyfast.files.parts import Part
from greyfast.files.source import ROW, any_by_row, brief, stacked
from greyfast.files.totals import Totals

_UNSPLIT = r"\d[;,\t|]-?\d"  # a row of readings that uses another separator
_DATE = r"^(\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d{4})"  # as beside a signature
_NOT_A_NAME = r"^\W*$|^[#*(\[]|:( |$)|\uff1a"
_NAMED = 5  # rows in the account


class Asides:
    """Notes, totals and repeated headers, in the batches of one table."""

    def __init__(self, part: Part, numbers: Numbers) -> None:
        self._names, self._layout, self._numbers = part.source.names, part.layout, numbers
        self._totals = Totals(len(part.layout.values))
        self._note: dict[str, Any] | None = None  # which only more notes may follow
        self.first: list[str] = []  # in words
        self.count = 0

    def without_notes(
        self, cells: pl.DataFrame, lack_time: pl.Series, fault: Callable[[pl.DataFrame], Exception]
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The rows that have a time, and those that hold nothing but the name of a series.

        Totals may stand anywhere, but a note only below the table: within, it may be a title.
        `fault` explains readings that lack a time.
        """
        if not (self._note or lack_time.any()):
            return cells, cells.clear()
        layout, timeless, timed = self._layout, cells.filter(lack_time), cells.filter(~lack_time)
        _refuse_unsplit(timeless)
        is_total = pl.any_horizontal(pl.exclude(ROW).str.contains(words.TOTAL).fill_null(False))
        is_total &= ~pl.col(str(layout.times[0])).str.contains(r"\d").fill_null(False)
        others = timeless.filter(~is_total)
        notes, named = others, cells.clear()
        if layout.ids:
            is_bare = ~self._has_words(others, layout.times + layout.values)
            notes = others.filter(~is_bare & ~self._is_header(layout.used))
            named = self._named(others.filter(is_bare), cells, ~lack_time)

        if len(readings := notes.filter(self._has_digits(notes, r"^\W*\d"))):
            raise fault(readings)
        if self._note is None and len(notes):
            self._note = notes.row(0, named=True)
        if self._note and len(timed) and timed[ROW][-1] > self._note[ROW]:
            raise ValueError(
                f"{_in_words(self._note)} is not a reading, but readings follow it. The file must "
                "hold one table: remove the row, or pass over the first rows with --skip"
            )
        self._add(timeless.filter(~_among(named)))
        return timed, named

    def without_notes_across(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Where each row is a series, one without readings is still a series if it has a name."""
        values = self._layout.values
        is_header = cells.select(self._is_header(values)).to_series()
        is_read = self._has_digits(cells, r"\d") & ~is_header
        if is_read.all():
            return cells
        unread = cells.filter(~is_read & ~is_header)
        _refuse_unsplit(unread)
        # Words for readings are a fault within the table, and a note outside it.
        is_within = pl.col(ROW).is_between(*_extent(cells, is_read))
        named = self._named(
            unread.filter(is_within | ~self._has_words(unread, values)), cells, is_read
        )
        kept = is_read | _among(named)
        self._add(cells.filter(~kept))
        return cells.filter(kept)

    def _named(self, unread: pl.DataFrame, cells: pl.DataFrame, is_read: pl.Series) -> pl.DataFrame:
        """Those of the `unread` cells whose ids read as names, and not as notes."""
        if not self._layout.ids or unread.is_empty():
            return unread.clear()
        ids = list(map(str, self._layout.ids))
        name, row = pl.col(ids[0]), pl.col(ROW)
        length = name.str.count_matches(r"\S+")
        is_sentence = length > length.filter(is_read).max().clip(2)
        is_below = row > _extent(cells, is_read)[1]
        is_apart = (is_below & (row.diff() > 1)).cum_max()  # after an empty row
        is_note = name.str.contains(_NOT_A_NAME) | (is_below & is_sentence) | is_apart
        return cells.filter(_among(unread) & ~is_note.fill_null(False)).drop_nulls(ids)

    def without_totals(
        self, cells: pl.DataFrame, values: pl.Series
    ) -> tuple[pl.DataFrame, pl.Series]:
        """`values` are the rows' readings, one column after another."""
        name, width = pl.coalesce(str(self._layout.ids[0]), "0"), len(self._layout.values)
        sounds_so = name.str.contains(words.TOTAL)
        sounds_so = sounds_so if self._layout.across else sounds_so & name.is_unique()
        names = cells.select(pl.when(sounds_so).then(name)).to_series()
        columns = values.to_numpy().reshape(width, len(cells))
        if not (are_totals := self._totals.among(columns.T, names)).any():
            return cells, values
        self._add(cells.filter(are_totals))
        return cells.filter(~are_totals), pl.Series(columns[:, ~are_totals].ravel())

    def _has_digits(self, cells: pl.DataFrame, pattern: str) -> pl.Series:
        """Whether each row may hold a reading, however badly it is written."""
        texts = stacked(cells, self._layout.values)
        places = texts.is_not_null().arg_true()  # a pattern takes as long over a blank
        filled = texts.gather(places)
        found = places.filter(filled.str.contains(pattern) & ~filled.str.contains(_DATE))
        return pl.Series(np.bincount(found % max(1, len(cells)), minlength=len(cells)) > 0)

    def _has_words(self, cells: pl.DataFrame, columns: list[int]) -> pl.Series:
        """Whether each row holds more than blanks and marks of a missing reading."""
        return any_by_row(~self._numbers.are_missing(stacked(cells, columns)), len(columns))

    def _is_header(self, columns: list[int]) -> pl.Expr:
        """As where files have been joined. A few columns tell."""
        return pl.all_horizontal(pl.col(str(c)).eq_missing(self._names[c]) for c in columns[:8])

    def _add(self, cells: pl.DataFrame) -> None:
        self.first += map(_in_words, cells.head(_NAMED - len(self.first)).iter_rows(named=True))
        self.count += len(cells)


def _among(cells: pl.DataFrame) -> pl.Expr:
    return pl.col(ROW).is_in(cells[ROW].implode())


def _extent(cells: pl.DataFrame, is_read: pl.Series) -> tuple[int, int]:
    """The first and last rows that hold readings."""
    rows = cells[ROW].filter(is_read) if is_read.any() else cells[ROW]
    return rows[0], rows[-1]


def _refuse_unsplit(cells: pl.DataFrame) -> None:
    unsplit = pl.any_horizontal(pl.exclude(ROW).str.contains(_UNSPLIT).fill_null(False))
    alone = pl.sum_horizontal(pl.exclude(ROW).is_not_null()) == 1
    for row in cells.filter(unsplit & alone).head(1).iter_rows(named=True):
        raise ValueError(f"{_in_words(row)} is not separated as the other rows are")


def _in_words(row: dict[str, Any]) -> str:
    first = next(cell for name, cell in row.items() if name != ROW and cell is not None)
    return f"row {row[ROW]:,} ({brief(first)!r})"
