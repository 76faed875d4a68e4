"""Writes a table that comes in pieces: whole or not at all, and with its text kept as text."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl

from greyfast.atomic import replacing

FORMATS = ("csv", "tsv", "parquet", "xlsx", "json")
MAX_SHEET_ROWS = 1_048_575
MAX_CELL_TEXT = 32_767

_FORMULA = r"^[\s\x00-\x1f]*[=+\-@\uff1d\uff0b\uff0d\uff20]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"  # which a spreadsheet does not run

Frames = Iterable[pl.DataFrame]


def format_of(path: Path | None, given: str | None) -> str:
    form = given or (path.suffix.lower().removeprefix(".") if path else "csv")
    if form not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise ValueError(f"cannot tell the format of {path}: end its name with one of {endings}")
    return form


class Writer:
    """Writes to a file, or to standard output if there is no path."""

    def __init__(self, path: Path | None, form: str, raw_ids: bool = False) -> None:
        self._path, self._form, self._raw_ids = path, form, raw_ids
        self.escaped: str | None = None  # the first text that had to be

    def write(self, frames: Frames) -> None:
        writers: dict[str, Callable[[Frames, IO[bytes]], None]] = {
            "csv": self._write_text,
            "tsv": self._write_text,
            "parquet": _write_parquet,
            "xlsx": _write_workbook,
            "json": _write_json,
        }
        with self._open() as file:
            writers[self._form](map(_with_blanks, frames), file)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if self._path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        with replacing(self._path) as draft, draft.open("wb") as file:
            yield file

    def _write_text(self, frames: Frames, file: IO[bytes]) -> None:
        for number, frame in enumerate(frames):
            names = pl.Series(frame.columns)
            texts = [names, *frame.select(pl.col(pl.String))]
            # Most tables need no care, and one look tells.
            odd = pl.concat([text.filter(text.str.contains(r"^\W|[^ -:<-~]")) for text in texts])
            if len(odd) and not self._raw_ids:
                frame = frame.with_columns(self._defuse(text) for text in texts[1:])
                frame.columns = self._defuse(names).to_list()
            frame = frame.with_columns(pl.col(pl.Duration).dt.to_string("iso"))
            frame.write_csv(
                file,
                # Without the mark, Excel takes the file for the system's older encoding.
                include_bom=not number
                and bool(self._path)
                and odd.str.contains(r"[^\x00-~]").any(),
                include_header=not number,
                separator="\t" if self._form == "tsv" else ",",
                # Some spreadsheets also split at these, which would start a cell within an id.
                quote_style="non_numeric" if odd.str.contains("[;\t]").any() else "necessary",
                datetime_format=_iso_format(frame),
            )

    def _defuse(self, texts: pl.Series) -> pl.Series:
        risky = texts.str.contains(_FORMULA) & ~texts.str.contains(_NUMBER)
        if not risky.any():
            return texts
        self.escaped = self.escaped or texts.filter(risky)[0]
        return ("'" + texts).zip_with(risky, texts).alias(texts.name)


def _with_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    """NaN is not a number to a spreadsheet, to JSON or to SQL; a blank is missing to them all."""
    failed = [column.name for column in frame if column.dtype.is_float() and column.is_nan().any()]
    return frame.with_columns(pl.col(failed).fill_nan(None))


def _iso_format(frame: pl.DataFrame) -> str:
    zoned = any(getattr(dtype, "time_zone", None) for dtype in frame.dtypes)
    return "%Y-%m-%d %H:%M:%S%.f" + ("%:z" if zoned else "")


def _write_json(frames: Frames, file: IO[bytes]) -> None:
    file.write(b"[")
    parts = (part for frame in frames for part in frame.iter_slices(1 << 18))
    for number, part in enumerate(parts):
        records = io.BytesIO()
        part.with_columns(pl.col(pl.Datetime).dt.to_string("iso:strict")).write_json(records)
        file.write(b"," * bool(number) + records.getvalue()[1:-1])
    file.write(b"]\n")


def _write_parquet(frames: Frames, file: IO[bytes]) -> None:
    frames = iter(frames)
    held = [next(frames), next(frames, None)]
    if held[1] is None:
        pl.concat(frame for frame in held if frame is not None).write_parquet(file)
        return
    # polars cannot add to a Parquet file, but can stream several into one.
    with TemporaryDirectory(prefix="greyfast-") as folder:
        parts = []
        for number, frame in enumerate(chain((held.pop(0) for _ in range(2)), frames)):
            assert frame is not None
            parts.append(Path(folder, f"{number}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(file)


def _write_workbook(frames: Frames, file: IO[bytes]) -> None:
    import xlsxwriter

    held = []
    for frame in frames:
        held.append(frame)
        if sum(map(len, held)) > MAX_SHEET_ROWS:
            raise ValueError(f"a sheet holds at most {MAX_SHEET_ROWS:,} rows: write CSV or Parquet")
    table = pl.DataFrame([_for_sheet(column) for column in pl.concat(held)])
    packed = io.BytesIO()  # xlsxwriter neither reports a failure as the system's nor cleans up
    with TemporaryDirectory(prefix="greyfast-") as folder:
        options = {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": folder}
        try:
            with xlsxwriter.Workbook(packed, options) as book:
                _fill_sheet(book, table)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())


def _fill_sheet(book: Any, table: pl.DataFrame) -> None:
    sheet = book.add_worksheet("greyfast")
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, table.width - 1, 20)
    for place, name in enumerate(table.columns):
        sheet.write_string(0, place, name, book.add_format({"bold": True}))
    writers = [_cell_writer(book, sheet, dtype) for dtype in table.dtypes]
    for number, row in enumerate(table.iter_rows(), 1):
        for place, (write, style) in enumerate(writers):
            if row[place] is not None:
                write(number, place, row[place], style)


def _for_sheet(column: pl.Series) -> pl.Series:
    """What a sheet cannot hold exactly goes in as text."""
    dtype = column.dtype
    if dtype == pl.String and (column.str.len_chars() > MAX_CELL_TEXT).any():
        raise ValueError(f"a cell holds at most {MAX_CELL_TEXT:,} characters: write CSV or Parquet")
    if dtype.is_float() or (dtype.is_integer() and (column.cast(pl.Float64).abs() < 1e15).all()):
        return column
    naive = dtype == pl.Date or (isinstance(dtype, pl.Datetime) and not dtype.time_zone)
    if naive and (column.cast(pl.Date) >= date(1900, 3, 1)).all():
        return column
    return column.dt.to_string("iso") if dtype.is_temporal() else column.cast(pl.String)


def _cell_writer(book: Any, sheet: Any, dtype: pl.DataType) -> tuple[Any, Any]:
    """Never the sheet's own `write`, which makes formulas and links of text."""
    if dtype.is_temporal():
        shown = "yyyy-mm-dd" if dtype == pl.Date else "yyyy-mm-dd hh:mm:ss"
        return sheet.write_datetime, book.add_format({"num_format": shown})
    if dtype == pl.String:
        return sheet.write_string, book.add_format({"num_format": "@"})
    return sheet.write_number, None
