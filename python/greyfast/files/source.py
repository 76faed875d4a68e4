"""What every format gives: names, and batches of cells that can be gone through again."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import polars as pl

ROW = "row"  # the column of row numbers; the others are named by their place, from "0"
MAX_COLUMNS = 100_000


class Batch(NamedTuple):
    cells: pl.DataFrame
    share: float  # of the file, that has been read


class Source(ABC):
    form: str  # the format, in words
    names: list[str]  # "" for a column without one
    has_header = True
    typed = False  # whether a program wrote the cells, so that none need tidying
    separator: str | None = None

    @abstractmethod
    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """The rows of data, with at least these columns."""

    @abstractmethod
    def sample(self) -> Batch:
        """The first rows of data, with every column."""

    def label(self, column: int) -> str:
        """The column, for a message."""
        return repr(self.names[column]) if self.names[column] else f"column {column + 1}"

    def labels(self, columns: Sequence[int], most: int = 12) -> str:
        more = f" and {len(columns) - most:,} more" if len(columns) > most else ""
        return ", ".join(map(self.label, columns[:most])) + more


def frame_of(rows: Sequence[Sequence[str]], width: int) -> pl.DataFrame:
    """Rows of text as `width` columns, of which the last rows may fill only some."""
    columns = list(zip_longest(*rows))[:width]
    columns += [(None,) * len(rows)] * (width - len(columns))
    return pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in enumerate(columns)])


def tidied(cells: pl.DataFrame, first_row: int) -> pl.DataFrame:
    """Numbers the rows, trims the cells, and drops the empty rows."""
    trimmed = pl.exclude(ROW).str.strip_chars(" \t\n\r\0\xa0\u3000\u200b\ufeff").replace("", None)
    rows = cells.with_row_index(ROW, first_row).with_columns(trimmed)
    return rows.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
