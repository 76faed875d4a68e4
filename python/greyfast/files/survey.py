"""What each column is like, going by the first rows of a table."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np
import polars as pl

from greyfast.files import words
from greyfast.files.cells import Kind, kind_of, usual_kind
from greyfast.files.dates import Dates
from greyfast.files.days import are_dates_in_digits, are_week_codes, parts_of_a_year
from greyfast.files.options import Options, listed
from greyfast.files.source import NoReadings, Source, any_by_row, stacked
from greyfast.panel import Floats

_GLANCE = 40  # cells that tell a column's kind


class Survey:
    """Columns are given by their place."""

    def __init__(self, source: Source, options: Options) -> None:
        self._source, self._options = source, options
        self._cells, share = source.sample()
        if self._cells.is_empty():
            raise NoReadings("the file has no rows of data")
        self.is_whole = share == 1
        # A table may have 100,000 columns, so what is asked of each must start no polars query.
        self._columns = self._cells.get_columns()[1:]
        self.kinds = list(map(self._kind, range(len(source.names))))

    def column(self, column: int) -> pl.Series:
        return self._columns[column]

    def _glance(self, column: int) -> list[str]:
        cells = list(filter(None, self.column(column).cast(pl.String).to_list()))
        return cells[:: len(cells) // _GLANCE + 1]

    def _kind(self, column: int) -> Kind:
        dtype = self.column(column).dtype
        if dtype.is_temporal():
            return Kind.CLOCK if dtype == pl.Time else Kind.DATE
        if dtype != pl.String:
            return Kind.NUMBER if dtype.is_numeric() else Kind.TEXT
        if 2 * len(self._numbers(column)) > self.column(column).count():
            return Kind.NUMBER
        markers = listed(self._options.missing)
        cells = [cell for cell in self._glance(column) if cell not in markers]
        return Kind.NUMBER if _are_readings_and_a_word(cells) else usual_kind(map(kind_of, cells))

    @cached_property
    def _readings(self) -> dict[int, pl.Series]:
        """The columns of the distinct rows, without notes, which have no number."""
        flat = {c: cells for c, cells in enumerate(self._columns) if not cells.dtype.is_nested()}
        rows = pl.DataFrame(list(flat.values()))
        if numeric := [c for c, kind in enumerate(self.kinds) if kind == Kind.NUMBER]:
            rows = rows.filter(any_by_row(stacked(rows, numeric).is_not_null(), len(numeric)))
        return dict(zip(flat, rows.filter(rows.hash_rows().is_first_distinct()), strict=True))

    def _rows(self, columns: Sequence[int]) -> pl.DataFrame:
        return pl.DataFrame([self._readings[column] for column in columns])

    def is_blank(self, column: int) -> bool:
        return self.column(column).count() == 0

    def is_filled(self, column: int) -> bool:
        cells = self._readings.get(column)
        return cells is not None and cells.null_count() <= max(1, len(cells) // 20)

    def is_constant(self, column: int) -> bool:
        return self._readings[column].n_unique() == 1

    def repeats(self, column: int) -> bool:
        cells = self.column(column)
        return len(cells) == 1 or 3 * (cells.n_unique() - cells.has_nulls()) <= 2 * cells.count()

    def is_grouped(self, column: int) -> bool:
        cells = self.column(column).drop_nulls()
        return cells.n_unique() == len(cells.rle())

    def group_alike(self, columns: list[int]) -> bool:
        groups = self._cells.select(map(str, columns))
        return all(column.n_unique() == groups.n_unique() for column in groups)

    def name_each_row(self, columns: Sequence[int]) -> bool:
        is_total = pl.any_horizontal(pl.all().cast(pl.String).str.contains(words.TOTAL))
        names = self._rows(columns).drop_nulls()
        return names.filter(~is_total).is_unique().all()

    def fewest(self, columns: list[int]) -> list[int]:
        """Those that the others add nothing to, in all of the file. Earlier ones are preferred."""
        batches = self._source.batches(columns) if columns else ()
        parts = [cells.select(map(str, columns)).drop_nulls().unique() for cells, _ in batches]
        rows, kept = pl.concat(parts).unique() if parts else pl.DataFrame(), columns
        for column in reversed(columns):
            others = [other for other in kept if other != column]
            if (rows.select(map(str, others)).n_unique() if others else 1) == len(rows):
                kept = others
        return kept

    def texts(self, column: int) -> list[str]:
        """The first few hundred distinct cells."""
        cells = self.column(column).drop_nulls().unique(maintain_order=True).head(400)
        return [] if cells.dtype.is_nested() else cells.cast(pl.String).to_list()

    def holds_weeks(self, column: int) -> bool:
        if self.column(column).dtype.is_temporal():
            return False
        return are_week_codes(self.texts(column), words.names_week(self._source.names[column]))

    def parts_of_a_year(self, column: int) -> list[str]:
        """The months or quarters that the column holds, if it does."""
        named = words.plain(self._source.names[column]) in words.MONTH
        texts = self.texts(column) if named or self.kinds[column] == Kind.TEXT else []
        places = parts_of_a_year(texts)
        return [texts[place] for place in places] if 2 * len(places) > len(texts) else []

    def disagree(self, name: int, code: int) -> bool:
        """Whether one code has several names."""
        pairs = self._rows([name, code]).drop_nulls()
        return pairs.n_unique() > pairs[str(code)].n_unique()

    def holds_dates_in_digits(self, column: int) -> bool:
        cells = [cell for cell in self._glance(column) if kind_of(cell) == Kind.NUMBER]
        return bool(cells) and are_dates_in_digits(cells)

    def _numbers(self, column: int) -> Floats:
        numbers: Floats = self.column(column).cast(pl.Float64, strict=False).to_numpy()
        return numbers[np.isfinite(numbers)]

    def holds_integers(self, column: int) -> bool:
        return not np.any(self._numbers(column) % 1)

    def may_be_month_dot_day(self, column: int) -> bool:
        numbers = self._numbers(column)
        return bool(np.any(numbers % 1) and np.all((numbers >= 1) & (numbers <= 32)))

    def counts_up(self, column: int, again: bool = False) -> bool:
        """By ones; and if `again`, perhaps starting over, as it does for each id."""
        numbers = self._numbers(column)
        if len(numbers) < 2 or 2 * len(numbers) <= len(self._cells):
            return False
        rises, restarts = np.diff(numbers) == 1, again & (numbers[1:] == numbers[0])
        return bool(rises.any() and np.all(rises | restarts))

    def clashes(self, times: list[int], *within: int) -> float:
        """The share of the rows whose time an earlier row has."""
        keys = self._rows([*times, *within]).drop_nulls(list(map(str, times)))
        return 1 - keys.n_unique() / len(keys) if len(keys) else 0

    def is_in_order(self, time: int) -> bool:
        cells = self._readings[time]
        if cells.dtype == pl.String and self.kinds[time] == Kind.DATE:
            cells = Dates(lambda: iter([self.column(time)]), self._options.date_format).read(cells)
        elif cells.dtype == pl.String:
            cells = cells.cast(pl.Float64, strict=False)
        cells = cells.drop_nulls()
        return cells.is_sorted() or cells.is_sorted(descending=True)


def _are_readings_and_a_word(cells: list[str]) -> bool:
    """A point that was lost early has "destroyed" in most of its rows, and is still a series."""
    numbers = list(takewhile(lambda cell: kind_of(cell) == Kind.NUMBER, cells))
    rest = {cell for cell in cells[len(numbers) :] if kind_of(cell) != Kind.EMPTY}
    varied = 2 * len(set(numbers)) > len(numbers) > 1  # an id would repeat
    return varied and [kind_of(cell) for cell in rest] == [Kind.TEXT]
