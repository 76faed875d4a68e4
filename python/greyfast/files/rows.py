"""Turns batches of cells into readings."""

from collections.abc import Iterator

import polars as pl

from greyfast.files import words
from greyfast.files.asides import Asides
from greyfast.files.dates import Dates, shifted
from greyfast.files.header import JOINT
from greyfast.files.numbers import Numbers
from greyfast.files.options import Options
from greyfast.files.parts import Part
from greyfast.files.source import ROW, brief, stacked

ID, TIME, VALUE = "id", "time", "value"


class RowReader:
    """Gives the columns ID, TIME and VALUE, and then the drivers, numbered from 1.

    Without a column of times, TIME is the number of the row.
    """

    def __init__(self, part: Part, dates: Dates, options: Options) -> None:
        self.part, self._dates, self._options = part, dates, options
        self._source, self._layout, layout = part.source, part.layout, part.layout
        self.numbers = self._numbers_in(layout.values + layout.drivers)
        self._time_numbers = self._numbers_in(layout.times)
        self.asides = Asides(part, self.numbers)

    def read(self, cells: pl.DataFrame) -> pl.DataFrame:
        layout, typed = self._layout, self._source.typed
        if layout.times:
            cells, times = self._with_times(cells)
        elif layout.across and not typed:
            cells = self.asides.without_notes_across(cells)
        values = self._read_numbers(cells, layout.values)
        if not layout.times:
            # With no time to tell a total by, its figures do, unless the user vouches for the ids.
            if layout.ids and not (typed or self._options.id):
                cells, values = self.asides.without_totals(cells, values)
            times = cells[ROW]

        ids = self._ids(cells)
        if layout.across:
            return without_blanks(self._across(cells, ids, values))
        drivers = [
            self._read_numbers(cells, [column]).alias(f"driver {number}")
            for number, column in enumerate(layout.drivers, 1)
        ]
        rows = pl.DataFrame([ids, times.alias(TIME), *drivers])
        if len(layout.values) == 1:
            return rows.insert_column(2, values.alias(VALUE))

        place = pl.int_range(len(values), eager=True)
        names = pl.Series([self._series_name(column) for column in layout.values])
        names = names.gather(place // max(1, len(cells)))
        rows = rows[place % max(1, len(cells))].insert_column(2, values.alias(VALUE))
        rows = rows.with_columns(
            pl.concat_str(ID, names, separator=JOINT) if layout.ids else names.alias(ID)
        )
        return without_blanks(rows) if layout.is_wide else rows

    def _across(self, cells: pl.DataFrame, ids: pl.Series, values: pl.Series) -> pl.DataFrame:
        """The values come a column at a time; a series at a time spares the forecast a sort."""
        place, width = pl.int_range(len(values), eager=True), len(self._layout.values)
        row, column = place // width, place % width
        headings = pl.Series(self._layout.across)
        if self._layout.times:
            labels = cells.select(_in_digits(self._layout.times[0])).to_series()
            times = self._read_times(labels.gather(row) + " " + headings.gather(column))
        else:
            times = self._heading_times(headings).gather(column)
        values = values.gather(column * len(cells) + row)
        return pl.DataFrame({ID: ids.gather(row), TIME: times, VALUE: values})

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

    def _with_times(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
        """The rows that have a time, and those times."""
        layout, texts = self._layout, _time_cells(self.part, cells)
        times = self._read_times(texts)
        for hours in self._source.durations.intersection(layout.times[1:]):
            times = shifted(times, cells[str(hours)])
        if not self._source.typed:
            timeless = times.is_null()
            return self.asides.without_notes(cells, timeless, self._no_time), times.drop_nulls()
        if layout.dated and (lost := times.is_null() & texts.is_not_null()).any():
            raise self._no_time(cells.filter(lost))
        return cells, times

    def _read_times(self, cells: pl.Series) -> pl.Series:
        if self._layout.dated:
            return self._dates.read(cells, self._source.from_1904)
        return self._time_numbers.read(cells).fill_nan(None) if cells.dtype == pl.String else cells

    def _heading_times(self, headings: pl.Series) -> pl.Series:
        times = self._read_times(headings)
        for place in times.is_null().arg_true().head(1):
            label = self._source.label(self._layout.values[place])
            raise ValueError(
                f"the heading {label} is not a time like the others: see --date-format"
            )
        return times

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


def without_blanks(rows: pl.DataFrame) -> pl.DataFrame:
    """A series that has nothing else keeps its blanks, so that it fails by name."""
    blank = pl.col(VALUE).is_nan()
    return rows.filter(~blank | blank.all().over(ID)) if rows[VALUE].is_nan().any() else rows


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
