"""Turns batches of cells into readings."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from greyfast.files import words
from greyfast.files.asides import Asides
from greyfast.files.dates import Dates, shifted
from greyfast.files.measures import JOINT
from greyfast.files.numbers import Numbers
from greyfast.files.options import Options
from greyfast.files.parts import Part
from greyfast.files.source import ROW, brief, stacked
from greyfast.panel import Floats

ID, TIME, VALUE = "id", "time", "value"


class RowReader:
    """Gives the columns ID, TIME and VALUE, and then the drivers, numbered from 1.

    Without a column of times, TIME is the number of the row. A missing reading is NaN. A row whose
    VALUE is null is a stand-in: it only says that its series exists, and may lack a time.
    """

    def __init__(self, part: Part, dates: Dates, options: Options) -> None:
        self.part, self._dates, self._options = part, dates, options
        self._source, self._layout, layout = part.source, part.layout, part.layout
        self.numbers = self._numbers_in(layout.values + layout.drivers)
        self._time_numbers = self._numbers_in(layout.times)
        self.asides = Asides(part, self.numbers)

    def read(self, cells: pl.DataFrame) -> pl.DataFrame:
        layout = self._layout
        if not layout.times:
            return self._read_untimed(cells)
        texts = _time_cells(self.part, cells)
        times = self._read_times(texts)
        for hours in self._source.durations.intersection(layout.times[1:]):
            times = shifted(times, cells[str(hours)])
        if self._source.typed:
            if layout.dated and (lost := times.is_null() & texts.is_not_null()).any():
                raise self._no_time(cells.filter(lost))
            return self._long(cells, times, self._read_numbers(cells, layout.values))

        cells, named = self.asides.without_notes(cells, times.is_null(), self._no_time)
        rows = self._long(cells, times.drop_nulls(), self._read_numbers(cells, layout.values))
        if named.is_empty():
            return rows
        blanks = self._long(
            named, times.clear(len(named)), self._read_numbers(named, layout.values)
        )
        return pl.concat([rows, blanks.select(ID).unique(maintain_order=True)], how="diagonal")

    def _read_untimed(self, cells: pl.DataFrame) -> pl.DataFrame:
        layout, typed = self._layout, self._source.typed
        if layout.across and not typed:
            cells = self.asides.without_notes_across(cells)
        values = self._read_numbers(cells, layout.values)
        # With no time to tell a total by, its figures do, unless the user vouches for the ids.
        if layout.ids and not (typed or self._options.id):
            cells, values = self.asides.without_totals(cells, values)
        return self._long(cells, cells[ROW], values)

    def _long(self, cells: pl.DataFrame, times: pl.Series, values: pl.Series) -> pl.DataFrame:
        """A row for each of the `values`, which come one column after another."""
        layout, ids = self._layout, self._ids(cells)
        drivers = [
            self._read_numbers(cells, [column]).alias(f"driver {number}")
            for number, column in enumerate(layout.drivers, 1)
        ]
        if len(layout.values) == 1 and not layout.across:
            return pl.DataFrame([ids, times.alias(TIME), values.alias(VALUE), *drivers])

        grid = values.to_numpy().reshape(len(layout.values), len(cells))
        if layout.across:  # a series at a time spares the forecast a sort
            row, column, values = _melted(grid.T, layout.is_wide)
            ids, times = ids.gather(row), self._times_across(cells, row, column)
        else:
            column, row, values = _melted(grid, layout.is_wide)
            ids, times = self._ids_down(ids, row, column), times.gather(row)
        drivers = [driver.gather(row) for driver in drivers]
        return pl.DataFrame([ids.alias(ID), times.alias(TIME), values.alias(VALUE), *drivers])

    def _ids_down(self, ids: pl.Series, row: pl.Series, column: pl.Series) -> pl.Series:
        """Each column is a series, or one for each of the rows' `ids`."""
        names = pl.Series(map(self._series_name, self._layout.values)).gather(column)
        return ids.cast(pl.String).gather(row) + JOINT + names if self._layout.ids else names

    def _series_name(self, column: int) -> str:
        return self._source.names[column] or f"column {column + 1}"

    def _ids(self, cells: pl.DataFrame) -> pl.Series:
        layout, columns = self._layout, [str(column) for column in self._layout.ids]
        if layout.across and not (columns or layout.times):
            return cells[ROW].cast(pl.Int64)
        if not columns:
            name = VALUE if layout.across else self._series_name(layout.values[0])
            return pl.repeat(name, len(cells), eager=True).alias(ID)
        for column in layout.ids:
            if (dtype := cells[str(column)].dtype).is_nested():
                raise ValueError(f"{self._source.label(column)} holds {dtype}, which is not an id")
        joined = pl.concat_str(columns, separator=JOINT) if len(columns) > 1 else pl.col(columns)
        ids = cells.select(joined.alias(ID)).to_series()
        if ids.has_nulls():
            names = " or ".join(map(self._source.label, layout.ids))
            raise ValueError(
                f"row {cells[ROW].filter(ids.is_null())[0]:,} has no id in {names}: fill it in, "
                "or name another column with --id"
            )
        if self._source.typed or ids.str.len_bytes().sum() == ids.str.len_chars().sum():
            return ids
        return ids.str.normalize("NFC")  # macOS writes an accent as a letter of its own

    # Readings.

    def _numbers_in(self, columns: list[int]) -> Numbers:
        def scan() -> Iterator[pl.Series]:
            if self._layout.across and not columns:
                yield pl.Series(self._layout.across)
            for cells, _ in self._source.batches(columns) if columns else ():
                yield stacked(cells, columns).cast(pl.String)

        return Numbers(scan, self._source.separator, self._options)

    def _read_numbers(self, cells: pl.DataFrame, columns: list[int]) -> pl.Series:
        """One column after another. A missing reading is NaN."""
        schema = cells.schema
        for column in columns:
            dtype = schema[str(column)]
            if not (dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Null)):
                raise ValueError(f"{self._source.label(column)} holds {dtype}, not numbers")
        texts = stacked(cells, columns)
        numbers = self.numbers.read(texts)
        for place in self.numbers.unreadable(texts, numbers).head(1):
            column, row = divmod(place, len(cells))
            raise ValueError(
                f"row {cells[ROW][row]:,} of {self._source.label(columns[column])} holds "
                f"{brief(texts[place])!r}, which is not a number. Correct it, or if it means "
                "that there is no reading, say so with --missing"
            )
        return numbers.fill_null(float("nan")) if numbers.has_nulls() else numbers

    # Times.

    def _read_times(self, cells: pl.Series) -> pl.Series:
        if self._layout.dated:
            return self._dates.read(cells, self._source.from_1904)
        return self._time_numbers.read(cells).fill_nan(None) if cells.dtype == pl.String else cells

    def _times_across(self, cells: pl.DataFrame, row: pl.Series, column: pl.Series) -> pl.Series:
        headings = pl.Series(self._layout.across)
        if self._layout.times:
            labels = cells.select(_in_digits(self._layout.times[0])).to_series()
            return self._read_times(labels.gather(row) + " " + headings.gather(column))
        times = self._read_times(headings)
        for place in times.is_null().arg_true().head(1):
            label = self._source.label(self._layout.values[place])
            raise ValueError(
                f"the heading {label} is not a time like the others: see --date-format"
            )
        return times.gather(column)

    def _no_time(self, cells: pl.DataFrame) -> ValueError:
        text = _time_cells(self.part, cells.head(1))[0]
        place = f"row {cells[ROW][0]:,} of {self._source.label(self._layout.times[0])}"
        if text is None:
            return ValueError(f"{place} is blank, so its reading has no time")
        if not self._layout.dated:
            return ValueError(f"{place} holds {brief(text)!r}, but the other times are numbers")
        if self._layout.weeks or "W" in str(text):
            return ValueError(f"{place} gives {brief(str(text))!r}, which is not an ISO week")
        return ValueError(
            f"{place} holds {brief(str(text))!r}, which is not a date like the others. Correct "
            "it, give the dates' spelling with --date-format, such as %d/%m/%Y, or pass "
            "--time none if the rows are evenly spaced"
        )


def _melted(grid: Floats, is_wide: bool) -> tuple[pl.Series, pl.Series, pl.Series]:
    """The series, the place and the value of each reading in a `grid` with a row for each series.

    A blank in a wide table is no reading, but stands in for a series that has nothing else.
    """
    is_read = ~np.isnan(grid) | (not is_wide)
    kept = is_read | ~is_read.any(axis=1, keepdims=True)
    series, place = (pl.Series(indices.astype(np.uint32)) for indices in np.nonzero(kept))
    return series, place, pl.Series(grid[kept], nan_to_null=is_wide)


def times_in(part: Part) -> Iterator[pl.Series]:
    """The cells of all the times of a part."""
    if not part.layout.times:
        return iter([pl.Series(part.layout.across, dtype=pl.String)])
    return (_time_cells(part, cells) for cells, _ in part.source.batches(part.layout.times))


def _in_digits(column: int) -> pl.Expr:
    """pandas writes 2024.0 for a year if any is missing."""
    return pl.col(str(column)).cast(pl.String).str.replace(r"^(\d+)\.0$", "${1}")


def _time_cells(part: Part, cells: pl.DataFrame) -> pl.Series:
    """Each row's time, with its parts joined as one would write them."""
    _, source, layout = part
    first, *others = layout.times
    others = [column for column in others if column not in source.durations]
    if not (others or layout.across):
        return cells[str(first)]
    parts = list(map(_in_digits, (first, *others)))
    if layout.across:
        parts.append(pl.when(parts[0].is_not_null()).then(pl.lit(layout.across[0])))
    elif words.plain(source.names[others[0]]) in words.QUARTER:
        parts[1] = parts[1].str.replace(r"^\d$", "Q${0}")
    elif words.names_week(source.names[others[0]]):
        parts[1] = parts[1].str.replace(r"^\d+$", "W${0}")
    joined = pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)
    return cells.select(joined).to_series()
