"""A file as a long table, whole or in pieces."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from greyfast.files.dates import Dates
from greyfast.files.days import ORDERS
from greyfast.files.layout import find_layout
from greyfast.files.options import Options
from greyfast.files.pieces import Pieces, cut
from greyfast.files.rows import ID, JOINT, TIME, VALUE, RowReader
from greyfast.files.source import Source
from greyfast.files.understood import Understood, frequency_of
from greyfast.kernels.launch import progress

STANDARD_INPUT = "-"
RESULT_CELLS = 32_000_000  # that one piece may give


def read(path: str | os.PathLike[str], **options: Any) -> tuple[pl.DataFrame, Understood]:
    """Reads a CSV, TSV, Excel or Parquet file, in any layout, as the command line does.

    Args:
        path: The file, or "-" for standard input.
        **options: The command line's options for reading, such as `id="site"`, `value=7` or
            `date_format="dmy"`. A file needs them only where it is ambiguous.

    Returns:
        A long polars table, and what was understood. `understood.columns` holds the keywords that
        name the table's columns to `greyfast.forecast`.

    Raises:
        ValueError: If the file is ambiguous or a cell cannot be read. The message names the
            cause, and the option that settles it.
    """
    with open_table(path, Options(**options)) as table:
        rows = table.whole()
        return rows, table.understood(rows.to_series().n_unique())


@contextmanager
def open_table(path: str | os.PathLike[str], options: Options) -> Iterator["Table"]:
    with ExitStack() as stack:
        file = Path(path)
        if path == STANDARD_INPUT or not (file.is_file() or file.is_dir()):
            # A pipe can be read only once, and a decimal mark or a date order may take two looks.
            stream = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(file.open("rb"))
            )
            file = Path(stack.enter_context(TemporaryDirectory(prefix="greyfast-")), "input")
            with file.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        pieces = Pieces()
        stack.callback(pieces.close)
        try:
            table = Table(_source_of(file, options), options, pieces)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise ValueError(f"the file cannot be read: {str(error).splitlines()[0]}") from None
        yield table


def _source_of(path: Path, options: Options) -> Source:
    """Goes by the first bytes, because standard input has no name and an ".xls" is often text."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        from greyfast.files.parquet import Parquet

        return Parquet(path)
    if magic in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        from greyfast.files.workbook import Workbook

        return Workbook(path, options)
    from greyfast.files.text import Text

    return Text(path, options)


class Table:
    """Reads all of a file at once, so that any fault in it comes before any result."""

    def __init__(self, source: Source, options: Options, pieces: Pieces) -> None:
        self._source, self._options, self._pieces = source, options, pieces
        self._layout = layout = find_layout(source, options)
        self._reader = RowReader(source, layout, options)
        self._timed = bool(layout.times or layout.across)
        self._keeps_type = source.typed and not (layout.dated or layout.across)
        self._names = self._column_names()
        self.columns = dict(
            zip(("id_col", "time_col", "target_col"), self._names.values(), strict=False)
        )
        self.drivers = list(self._names.values())[3:]

        self.rows = 0
        self._readings, self._ends, self._frequency = 0, list[Any](), ""
        self.time_type = self._read_all()
        self._since = None if options.since is None else self.times("--since", [options.since])

    def _read_all(self) -> pl.DataType:
        """Gives the narrowest type that holds the times: dates if all are at midnight."""
        whole = True
        with progress("reading") as advance:
            for cells, share in self._source.batches(self._layout.used):
                rows = self._reader.read(cells)
                times = rows[TIME]
                whole = whole and not self._keeps_type and _are_whole(times)
                self.rows += len(rows)
                self._pieces.add(rows)
                advance(share)
        if self.rows == 0:
            raise ValueError("the file has no readings")
        if not self._timed:
            return pl.Int64()
        if self._keeps_type:
            return times.dtype
        if self._layout.dated:
            zone = self._reader.dates.zone or getattr(times.dtype, "time_zone", None)
            return pl.Date() if whole and not zone else pl.Datetime("us", zone)
        return pl.Int64() if whole else pl.Float64()

    def pieces(self, result_cells: int) -> Iterator[pl.DataFrame]:
        """Whole series, in rising ranges of ids. Each series will give `result_cells`."""
        with progress("forecasting") as advance:
            for piece, share in self._pieces:
                for part in cut(self._finish(piece), max(1, RESULT_CELLS // result_cells)):
                    yield part.rename(self._names)
                advance(share)

    def whole(self) -> pl.DataFrame:
        return pl.concat(self._finish(piece) for piece, _ in self._pieces).rename(self._names)

    def _finish(self, rows: pl.DataFrame) -> pl.DataFrame:
        time = pl.col(TIME) if self._timed else pl.int_range(1, pl.len() + 1).over(ID)
        rows = rows.with_columns(time.cast(self.time_type).alias(TIME))
        if self._since is not None:
            rows = _since(rows, self._since)
        self._readings += int(rows[VALUE].is_not_nan().sum())
        self._ends += [end for end in (rows[TIME].min(), rows[TIME].max()) if end is not None]
        self._frequency = self._frequency or frequency_of(rows)
        return rows

    def times(self, option: str, given: Sequence[object]) -> pl.Series:
        """Times that the user typed, in the type of the table's."""
        cells, kind = pl.Series([str(time) for time in given]), self.time_type
        if kind.is_numeric():
            times = cells.cast(pl.Float64, strict=False).fill_nan(None)
            expected = "a whole number" if kind.is_integer() else "a number"
        elif kind == pl.Date or kind == pl.Datetime:
            times, expected = self._typed_dates(option, cells), "a date such as 2024-01-31"
        else:
            raise ValueError(f"{option} needs times that are dates or numbers, not {kind}")
        exact = times.cast(kind, strict=False)
        for text in cells.filter(exact.cast(times.dtype).ne_missing(times) | times.is_null()):
            raise ValueError(f"{option} takes {expected}, as the file's times are, not {text!r}")
        return exact

    def _typed_dates(self, option: str, cells: pl.Series) -> pl.Series:
        dates = Dates(lambda: iter([cells]), self._reader.dates.order)
        times = dates.read(cells.str.replace(r"^(\d{4})$", "${1}-01"))
        zone = getattr(self.time_type, "time_zone", None)
        if dates.zone and not zone:
            raise ValueError(f"{option} has an offset from UTC, but the file's times have none")
        if zone:
            times = times.dt.replace_time_zone(
                dates.zone or zone, ambiguous="earliest", non_existent="null"
            )
        return times.dt.convert_time_zone(zone) if zone else times

    # The account for the user.

    def _column_names(self) -> dict[str, str]:
        layout, names = self._layout, self._source.names
        wanted = {
            ID: JOINT.join(names[c] for c in layout.ids) if self._source.has_header else "",
            TIME: names[layout.times[0]] if len(layout.times) == 1 else "",
            VALUE: names[layout.values[0]] if len(layout.values) == 1 else "",
            **{str(c): names[c] or f"column {c + 1}" for c in layout.drivers},
        }
        if layout.across and not layout.ids:
            wanted[ID] = "row"
        chosen = {role: name or role for role, name in wanted.items()}
        return (
            chosen if len(set(chosen.values())) == len(chosen) else {role: role for role in chosen}
        )

    def understood(self, series: int) -> Understood:
        """Complete once the pieces have been gone through. The caller has counted the series."""
        first, last = min(self._ends, default=None), max(self._ends, default=None)
        return Understood(
            self.columns,
            self.drivers,
            self._source.form,
            self._describe_layout(),
            self._notes(),
            series,
            self._readings,
            first,
            last,
            self._frequency if self._timed else "counted from 1, as no column holds times",
        )

    def _labels(self, columns: Sequence[int]) -> str:
        return self._source.labels(columns, 6)

    def _describe_layout(self) -> str:
        layout, values = self._layout, self._labels(self._layout.values)
        parts = [f"id {self._labels(layout.ids)}"] if layout.ids else []
        if layout.across:
            first, last = (self._source.label(layout.values[end]) for end in (0, -1))
            return "; ".join(["a series in each row", *parts, f"times from {first} to {last}"])
        parts += [f"time {self._labels(layout.times)}"] if layout.times else []
        parts += [f"a series in each of {values}" if len(layout.values) > 1 else f"value {values}"]
        parts += [f"drivers {self._labels(layout.drivers)}"] if layout.drivers else []
        return "; ".join(parts)

    def _notes(self) -> list[str]:
        reader, notes = self._reader, list[str]()
        if reader.dates.order:
            notes.append(f"Dates are {ORDERS[reader.dates.order]}")
        if self.time_type.is_numeric() and all(25_000 < end < 60_000 for end in self._ends):
            notes.append(
                "Times are plain numbers; for a spreadsheet's dates, pass --date-format excel"
            )
        if reader.numbers.saw_commas:
            notes.append("Numbers have a decimal comma")
        if self._layout.unused:
            notes.append(f"Not used: {self._labels(self._layout.unused)}")
        if reader.skipped:
            more = reader.skipped_count - len(reader.skipped)
            rows = ", ".join(reader.skipped) + (f" and {more:,} more" if more else "")
            notes.append(f"Not readings, so left out: {rows}")
        return notes


def _are_whole(times: pl.Series) -> bool:
    if times.dtype == pl.Datetime:
        return bool((times.to_physical() % 86_400_000_000 == 0).all())
    return times.dtype.is_float() and bool(((times % 1 == 0) & (times.abs() < 2**53)).all())


def _since(rows: pl.DataFrame, start: pl.Series) -> pl.DataFrame:
    """A series that ends earlier keeps one blank row, so that it fails by name."""
    early = (rows[TIME] < start).fill_null(False)
    kept = rows.filter(~early)
    ended = rows.filter(early).unique(ID, keep="last").join(kept.select(ID), on=ID, how="anti")
    blank = ended.with_columns(pl.lit(float("nan")).alias(VALUE), pl.lit(start).first().alias(TIME))
    return pl.concat([kept, blank]) if len(ended) else kept
