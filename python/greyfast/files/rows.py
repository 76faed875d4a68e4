"""Turns batches of cells into readings, and accounts for every row that is not one."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from greyfast.files import words
from greyfast.files.dates import Dates
from greyfast.files.layout import Layout
from greyfast.files.numbers import Numbers
from greyfast.files.options import Options
from greyfast.files.source import ROW, Source

ID, TIME, VALUE = "id", "time", "value"
JOINT = " / "  # between the parts of an id

_UNSPLIT = r"\d[;,\t|]-?\d"  # a row of readings that uses another separator
_DATE = r"^(\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d{4})"  # as beside a signature


class RowReader:
    """Gives the columns ID, TIME and VALUE, and then the drivers by their place in the file.

    Without a column of times, TIME is the number of the row.
    """

    def __init__(self, source: Source, layout: Layout, options: Options) -> None:
        self._source, self._layout, self._options = source, layout, options
        self.numbers = self._numbers_in(layout.values + layout.drivers)
        self._time_numbers = self._numbers_in(layout.times)
        self.dates = Dates(self._time_cells, options.date_format)
        self.skipped: list[str] = []  # the first few rows that were left out, in words
        self.skipped_count = 0
        self._note: dict[str, Any] | None = None  # which only more notes may follow
        # With no time to tell a total by, its name does, unless the user has vouched for the ids.
        self._is_total_id = _is_total([] if options.id else layout.ids)
        self._across = self._heading_times() if layout.across else None

    def read(self, cells: pl.DataFrame) -> pl.DataFrame:
        layout = self._layout
        if self._across is not None:
            return self._read_across(cells, self._across)
        if not (self._source.typed or layout.times) and layout.ids:
            is_total = self._is_total_id & pl.col(str(layout.ids[0])).is_unique()
            self._skip(cells.filter(is_total))
            cells = cells.filter(~is_total)
        times = self._read_times(self._join_times(cells)) if layout.times else cells[ROW]
        if not self._source.typed and layout.times and (self._note or times.has_nulls()):
            cells, times = self._without_notes(cells, times), times.drop_nulls()
        elif (
            layout.dated and (lost := times.is_null() & self._join_times(cells).is_not_null()).any()
        ):
            raise self._no_time(cells.filter(lost))

        values = self._read_numbers(cells, layout.values)
        drivers = [
            self._read_numbers(cells, [column]).alias(str(column)) for column in layout.drivers
        ]
        rows = pl.DataFrame([self._ids(cells), times.alias(TIME), *drivers])
        if len(layout.values) == 1:
            return rows.insert_column(2, values.alias(VALUE))

        names = pl.Series([self._series_name(column) for column in layout.values])
        names = names.gather(pl.int_range(len(values), eager=True) // max(1, len(cells)))
        rows = pl.concat([rows] * len(layout.values)).insert_column(2, values.alias(VALUE))
        rows = rows.with_columns(
            pl.concat_str(ID, names, separator=JOINT) if layout.ids else names.alias(ID)
        )
        # A blank in a wide table is a day on which other series were read, unless it keeps a place.
        return rows.filter(pl.col(VALUE).is_not_nan()) if layout.times and not drivers else rows

    def _read_across(self, cells: pl.DataFrame, times: pl.Series) -> pl.DataFrame:
        columns = self._layout.values
        if not self._source.typed:
            digits = self._has_digits(r"\d") & ~self._is_total_id
            names = self._source.names
            repeats_header = pl.all_horizontal(pl.col(str(c)).eq_missing(names[c]) for c in columns)
            has_readings = cells.select(digits & ~repeats_header).to_series()
            self._refuse_unsplit(cells.filter(~has_readings))
            self._skip(cells.filter(~has_readings))
            cells = cells.filter(has_readings)
        values = self._read_numbers(cells, columns)
        # The values come a column at a time; a series at a time spares the forecast a sort.
        row, column = (
            pl.int_range(len(values), eager=True) // len(columns),
            pl.int_range(len(values), eager=True) % len(columns),
        )
        ids = self._ids(cells) if self._layout.ids else cells[ROW].cast(pl.Int64)
        rows = pl.DataFrame(
            {
                ID: ids.gather(row),
                TIME: times.gather(column),
                VALUE: values.gather(column * len(cells) + row),
            }
        )
        return rows.filter(pl.col(VALUE).is_not_nan())

    def _series_name(self, column: int) -> str:
        return self._source.names[column] or f"column {column + 1}"

    def _ids(self, cells: pl.DataFrame) -> pl.Series:
        columns = [str(column) for column in self._layout.ids]
        if not columns:
            name = self._series_name(self._layout.values[0])
            return pl.repeat(name, len(cells), eager=True).alias(ID)
        joined = pl.concat_str(columns, separator=JOINT) if len(columns) > 1 else pl.col(columns)
        ids = cells.select(joined.alias(ID)).to_series()
        if ids.has_nulls():
            names = " or ".join(map(self._source.label, self._layout.ids))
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
                yield _stacked(cells, columns).cast(pl.String)

        return Numbers(scan, self._source.separator, self._options)

    def _read_numbers(self, cells: pl.DataFrame, columns: list[int]) -> pl.Series:
        """One column after another. A missing reading is NaN."""
        for column in columns:
            dtype = cells[str(column)].dtype
            if not (dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Null)):
                raise ValueError(f"{self._source.label(column)} holds {dtype}, not numbers")
        stacked = _stacked(cells, columns)
        numbers = self.numbers.read(stacked)
        for place in self.numbers.unreadable(stacked, numbers).head(1):
            column, row = divmod(place, len(cells))
            raise ValueError(
                f"row {cells[ROW][row]:,} of {self._source.label(columns[column])} holds "
                f"{_brief(stacked[place])!r}, which is not a number. Correct it, or if it means "
                "that there is no reading, say so with --missing"
            )
        return numbers.fill_null(float("nan")) if numbers.has_nulls() else numbers

    # Times.

    def _time_cells(self) -> Iterator[pl.Series]:
        if self._layout.across:
            return iter([pl.Series(self._layout.across)])
        return (self._join_times(cells) for cells, _ in self._source.batches(self._layout.times))

    def _join_times(self, cells: pl.DataFrame) -> pl.Series:
        columns = [str(column) for column in self._layout.times]
        if len(columns) == 1:
            return cells[columns[0]]
        parts = [pl.col(column).cast(pl.String) for column in columns]
        if words.plain(self._source.names[self._layout.times[1]]) in words.QUARTER:
            parts[1] = parts[1].str.replace(r"^\d$", "Q${0}")
        joined = pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)
        return cells.select(joined).to_series()

    def _read_times(self, cells: pl.Series) -> pl.Series:
        if self._layout.dated:
            return self.dates.read(cells)
        return self._time_numbers.read(cells).fill_nan(None) if cells.dtype == pl.String else cells

    def _heading_times(self) -> pl.Series:
        times = self._read_times(pl.Series(self._layout.across))
        for place in times.is_null().arg_true().head(1):
            label = self._source.label(self._layout.values[place])
            raise ValueError(
                f"the heading {label} is not a time like the others: see --date-format"
            )
        return times

    def _no_time(self, cells: pl.DataFrame) -> ValueError:
        text = self._join_times(cells.head(1))[0]
        place = f"row {cells[ROW][0]:,} of {self._source.label(self._layout.times[0])}"
        if text is None:
            return ValueError(f"{place} is blank, so its reading has no time")
        if not self._layout.dated:
            return ValueError(f"{place} holds {_brief(text)!r}, but the other times are numbers")
        return ValueError(
            f"{place} holds {_brief(str(text))!r}, which is not a date like the others. Correct "
            "it, give the dates' spelling with --date-format, such as %d/%m/%Y, or pass "
            "--time none if the rows are evenly spaced"
        )

    # Rows that are not readings.

    def _without_notes(self, cells: pl.DataFrame, times: pl.Series) -> pl.DataFrame:
        """Totals may stand anywhere, but a note only below the table: within, it may be a title."""
        layout, names = self._layout, self._source.names
        timeless, timed = cells.filter(times.is_null()), cells.filter(times.is_not_null())
        is_total = _is_total(range(len(names)))
        is_total &= ~pl.col(str(layout.times[0])).str.contains(r"\d").fill_null(False)
        is_header = pl.all_horizontal(pl.col(str(c)).eq_missing(names[c]) for c in layout.used)
        is_unread = pl.all_horizontal(
            pl.col(str(c)).is_null() for c in layout.times + layout.values
        )
        is_unread &= pl.lit(bool(layout.ids))
        notes = timeless.filter(~(is_total | is_unread | (is_header & bool(layout.ids))))

        self._refuse_unsplit(timeless)
        if len(readings := notes.filter(self._has_digits(r"^\W*\d"))):
            raise self._no_time(readings)
        if self._note is None and len(notes):
            self._note = notes.row(0, named=True)
        if self._note and len(timed) and timed[ROW][-1] > self._note[ROW]:
            raise ValueError(
                f"{_in_words(self._note)} is not a reading, but readings follow it. The file must "
                "hold one table: remove the row, or pass over the first rows with --skip"
            )
        self._skip(timeless)
        return timed

    def _has_digits(self, pattern: str) -> pl.Expr:
        """Whether a row may hold a reading, however badly it is written."""
        cells = pl.col([str(column) for column in self._layout.values])
        return pl.any_horizontal(
            (cells.str.contains(pattern) & ~cells.str.contains(_DATE)).fill_null(False)
        )

    def _refuse_unsplit(self, cells: pl.DataFrame) -> None:
        unsplit = pl.any_horizontal(pl.exclude(ROW).str.contains(_UNSPLIT).fill_null(False))
        alone = pl.sum_horizontal(pl.exclude(ROW).is_not_null()) == 1
        for row in cells.filter(unsplit & alone).head(1).iter_rows(named=True):
            raise ValueError(f"{_in_words(row)} is not separated as the other rows are")

    def _skip(self, cells: pl.DataFrame) -> None:
        self.skipped += map(_in_words, cells.head(5 - len(self.skipped)).iter_rows(named=True))
        self.skipped_count += len(cells)


def _is_total(columns: Iterable[int]) -> pl.Expr:
    names = pl.col([str(column) for column in columns])
    return pl.any_horizontal(False, names.str.contains(words.TOTAL).fill_null(False))


def _stacked(cells: pl.DataFrame, columns: list[int]) -> pl.Series:
    parts = [cells[str(column)] for column in columns]
    dtype = pl.String if any(part.dtype == pl.String for part in parts) else pl.Float64
    return pl.concat([part.cast(dtype) for part in parts], rechunk=len(parts) > 1)


def _in_words(row: dict[str, Any]) -> str:
    first = next(cell for name, cell in row.items() if name != ROW and cell is not None)
    return f"row {row[ROW]:,} ({_brief(first)!r})"


def _brief(text: str) -> str:
    return text if len(text) <= 40 else text[:37] + "..."
