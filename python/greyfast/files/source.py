"""What every format gives: names, and batches of cells that can be gone through again."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from greyfast.files.header import Header

ROW = "row"  # the column of row numbers; the others are named by their place, from "0"
MAX_COLUMNS = 100_000
_SPACES = " \t\n\r\0\xa0\u3000\u200b\ufeff"


class NoReadings(ValueError):
    """A table is blank, which among several tables is no reason to stop."""


class Batch(NamedTuple):
    cells: pl.DataFrame
    share: float  # of the file, that has been read


class Source(ABC):
    form: str  # the format, in words
    names: list[str]  # "" for a column without one
    has_header = True
    typed = False  # whether a program wrote the cells, so that none need tidying
    separator: str | None = None
    doubted_encoding: str | None = None  # one that is little more than a guess
    from_1904 = False  # whether serial numbers count days from 1904
    durations: frozenset[int] = frozenset()  # columns of hours and minutes, given in days
    measures: Sequence[str] = ()  # those chosen in a header of two rows
    spare: Sequence[int] = ()  # the columns of its other measures

    @abstractmethod
    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """The rows of data, with at least these columns."""

    @abstractmethod
    def sample(self) -> Batch:
        """The first rows of data, with every column."""

    def _take(self, header: Header, width: int) -> None:
        """`width` is that of a table without a header."""
        self.has_header, self.names = bool(header.names), header.names or [""] * width
        self.measures, self.spare = header.measures, header.spare

    def label(self, column: int) -> str:
        """The column, for a message."""
        return repr(self.names[column]) if self.names[column] else f"column {column + 1}"

    def labels(self, columns: Sequence[int], most: int = 12) -> str:
        return brief_list(list(map(self.label, columns[:most])), most, len(columns))


def brief(text: str) -> str:
    return text if len(text) <= 40 else text[:37] + "..."


def brief_list(items: list[str], most: int = 6, count: int | None = None) -> str:
    """The first items. There may be a `count` of them, of which not all are given."""
    more = (len(items) if count is None else count) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")


@contextmanager
def naming(part: str) -> Iterator[None]:
    """Says which of several tables an error is about, and puts polars' own errors in words."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = f"the file cannot be read: {str(error).splitlines()[0]}"
        raise ValueError(f"in {part!r}, {cause}" if part else cause) from None
    except ValueError as error:
        if not part:
            raise
        raise ValueError(f"in {part!r}, {error}") from None


def frame_of(rows: Sequence[Sequence[str]], width: int) -> pl.DataFrame:
    """Rows of text as `width` columns, of which the last rows may fill only some."""
    columns = list(zip_longest(*rows))[:width]
    columns += [(None,) * len(rows)] * (width - len(columns))
    return pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in enumerate(columns)])


def stacked(cells: pl.DataFrame, columns: Iterable[int]) -> pl.Series:
    """One column after another, as text if any of them is."""
    by_name = dict(zip(cells.columns, cells.get_columns(), strict=True))
    chosen = [by_name[str(column)] for column in columns]
    dtypes = {column.dtype for column in chosen}
    if dtypes != {pl.String()}:
        chosen = [
            column.cast(pl.String if pl.String in dtypes else pl.Float64) for column in chosen
        ]
    return pl.concat(chosen, rechunk=len(chosen) > 1)


def any_by_row(flags: pl.Series, width: int) -> pl.Series:
    """Whether each row has a flag in any of `width` stacked columns."""
    return pl.Series(np.logical_or.reduce(flags.fill_null(False).to_numpy().reshape(width, -1)))


def tidied(cells: pl.DataFrame, first_row: int) -> pl.DataFrame:
    """Numbers the rows, trims the cells, and drops the empty rows."""
    (height, width), trimmed = cells.shape, pl.all().str.strip_chars(_SPACES).replace("", None)
    if width <= height:
        cells = cells.select(trimmed)
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    else:  # polars spends as long on starting a column as on a thousand cells
        texts = stacked(cells, range(width)).to_frame().select(trimmed).to_series()
        cells = pl.DataFrame([texts.slice(i * height, height).alias(str(i)) for i in range(width)])
        filled = any_by_row(texts.is_not_null(), width)
    rows = cells.with_row_index(ROW, first_row)
    return rows if filled.all() else rows.filter(filled)
