"""CSV and TSV."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import chardet
import polars as pl

from greyfast.files.cells import Kind, kind_of
from greyfast.files.header import HEAD_ROWS, Row, find_header
from greyfast.files.options import Options
from greyfast.files.source import MAX_COLUMNS, Batch, Source, frame_of, tidied
from greyfast.limits import check_size

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
BLOCK = 1 << 24  # characters
_SAMPLE = 1 << 21
_LEAST_CONFIDENCE = 0.03  # chardet's, below which it often takes a few Chinese ids for Cyrillic
_QUOTED_LINES = 1_000  # the most line breaks that are awaited within one cell


class Text(Source):
    separator: str

    def __init__(self, path: Path, options: Options) -> None:
        self._path, self._skip = path, options.skip
        self._encoding, confidence = (options.encoding, 1) if options.encoding else _detect(path)
        self.doubted_encoding = self._encoding if confidence < _LEAST_CONFIDENCE else None
        with self._open() as file:
            text = _whole_rows(file, _SAMPLE)
        self._split_at = _chosen_separator(options.separator) or _find_separator(text)
        head = [[cell.strip() for cell in row] for row in self._rows(text, self._skip, HEAD_ROWS)]
        header = find_header(head, options)
        self._start, width = header.start, len(header.names) or max(map(len, head[header.start :]))
        check_size("the number of columns", width, MAX_COLUMNS)
        self._take(header, width)
        self.separator = self._split_at if width > 1 else ""
        names = {mark: name for name, mark in SEPARATORS.items()}
        self.form = f"{self._encoding} text"
        if self.separator:
            self.form += f", {names.get(self.separator, repr(self.separator))}-separated"

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        return self._blocks(BLOCK)

    def sample(self) -> Batch:
        return next(self._blocks(_SAMPLE))

    def _blocks(self, size: int) -> Iterator[Batch]:
        with self._open() as file:
            for _ in islice(self._reader(file), self._start):
                pass
            done, total = self._skip + self._start, self._path.stat().st_size
            text = _whole_rows(file, size)
            while True:
                cells = self._parse(text, done)
                text = _whole_rows(file, size)
                share = min(os.lseek(file.fileno(), 0, os.SEEK_CUR) / total, 0.999) if text else 1
                yield Batch(self._tidy(cells, done + 1), share)
                done += len(cells)
                if not text:
                    return

    def _tidy(self, cells: pl.DataFrame, first_row: int) -> pl.DataFrame:
        if cells.width == 1:  # "" is how programs write a missing reading, where a blank is lost
            cells = cells.select(pl.all().replace("", "NaN"))
        return tidied(cells, first_row)

    def _parse(self, text: str, done: int) -> pl.DataFrame:
        """polars is fast. The csv module takes looser quoting, and tells where a fault is."""
        width = len(self.names)
        if self._split_at != " " and not ('"' in text and f'{self._split_at} "' in text):
            with suppress(pl.exceptions.PolarsError):
                return pl.read_csv(
                    b"\n" + text.encode(),  # polars takes a text that starts with x^ for zlib's
                    skip_lines=1,
                    has_header=False,
                    separator=self._split_at,
                    schema={str(i): pl.String for i in range(width)},
                    missing_columns="insert",
                )
        rows = self._rows(text, done)
        for number, row in enumerate(rows, done + 1):
            if len(row) > width and "".join(row[width:]).strip() and not _is_prose(row):
                raise ValueError(
                    f"row {number:,} has {len(row)} cells, but the table has {width} columns. A "
                    f"cell that holds {self._split_at!r}, as a number may, has to be in quotes; "
                    "or see --separator and --skip"
                )
            if self._split_at == " " and len(row) < width and not _is_prose(row):
                raise ValueError(f"row {number:,} lacks a cell, and spaces do not tell which")
        return frame_of(rows, width)

    def _reader(self, file: io.TextIOBase) -> Iterator[Row]:
        return csv.reader(file, delimiter=self._split_at, skipinitialspace=True, strict=True)

    def _rows(self, text: str, done: int, limit: int | None = None) -> list[Row]:
        rows: list[Row] = []
        try:
            rows.extend(islice(self._reader(io.StringIO(text)), limit))
        except csv.Error as error:
            raise ValueError(
                f"row {done + len(rows) + 1:,} has a quote that does not close its cell ({error})"
            ) from None
        return [list(filter(None, row)) for row in rows] if self._split_at == " " else rows

    @contextmanager
    def _open(self) -> Iterator[io.TextIOWrapper]:
        try:
            file = self._path.open(encoding=self._encoding)
        except LookupError:
            raise ValueError(f"--encoding {self._encoding} is not a known encoding") from None
        with file:
            try:
                for _ in islice(file, self._skip):
                    pass
                yield file
            except UnicodeError:
                raise ValueError(
                    f"the file is not all {self._encoding} text: name its encoding with "
                    "--encoding, such as utf-8, gb18030 or cp1252"
                ) from None


def _detect(path: Path) -> tuple[str, float]:
    with path.open("rb") as file:
        found = chardet.detect(
            file.read(_SAMPLE),
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            max_bytes=_SAMPLE,
            # With few letters among the digits, these win over the true Western or GBK encoding.
            exclude_encodings=["cp874", "tis-620", "big5hkscs"],
        )
    if (encoding := found["encoding"]) is None:
        raise ValueError(
            "the file is not CSV, TSV, Excel or Parquet. If it is packed, unpack it; if it is "
            "text, name its --encoding"
        )
    return "utf-8" if encoding == "ascii" else encoding, found["confidence"]


def _whole_rows(file: io.TextIOWrapper, size: int) -> str:
    lines = [file.read(size), file.readline()]
    quotes = sum(line.count('"') for line in lines if '"' in line)
    while quotes % 2 and lines[-1] and len(lines) < _QUOTED_LINES:
        lines.append(file.readline())
        quotes += lines[-1].count('"')
    return "".join(lines)


def _is_prose(row: Row) -> bool:
    return all(kind_of(cell) in (Kind.TEXT, Kind.EMPTY) for cell in row)


def _chosen_separator(given: str | None) -> str | None:
    mark = {**SEPARATORS, "\\t": "\t"}.get(given or "", given)
    if mark is not None and not (len(mark) == 1 and mark.isascii() and mark not in '"\r\n'):
        raise ValueError(f"--separator must be one character, tab or space, not {given!r}")
    return mark


def _find_separator(text: str) -> str:
    """The one that leaves the least text outside numbers and dates, and then the evenest rows."""
    lines = [
        line[:2_000].strip(" ") for line in text.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()
    ]

    def faults(mark: str) -> tuple[int, int]:
        rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in lines]
        prose = "".join(cell for row in rows for cell in row if kind_of(cell) == Kind.TEXT)
        widths = Counter(map(len, rows))
        return len(re.sub(r"\W", "", prose)), len(rows) - max(widths.values(), default=0)

    best = min(",;\t|", key=faults)
    if not any(best in line for line in lines):  # spaces count only where all rows agree
        prose, uneven = faults(" ")
        return " " if prose < faults(best)[0] and not uneven else best
    return best
