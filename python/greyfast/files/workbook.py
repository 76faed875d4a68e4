"""Excel and OpenDocument workbooks."""

import zlib
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from greyfast.files.cells import Kind, kind_of
from greyfast.files.header import HEAD_ROWS, Row, find_header
from greyfast.files.markup import ROOMY_CELLS, Extent, Markup, Span
from greyfast.files.options import ALL, Options, listed
from greyfast.files.source import Batch, Source, frame_of, naming, tidied
from greyfast.limits import check_size

MAX_SHEET_CELLS = 50_000_000
_SPARSEST = 200  # cells of a large sheet for each that is filled


class Sheet(Source):
    """Cells become text, so that a workbook and its CSV export are understood alike."""

    def __init__(self, sheet: CalamineSheet, markup: Markup, options: Options) -> None:
        cells = sheet.to_python(False)
        rows = [list(map(_as_text, row)) for row in cells]
        merged = markup.merged.get(sheet.name)
        _fill_merged(rows, sheet.merged_cell_ranges if merged is None else merged)
        header = find_header(rows[options.skip :][:HEAD_ROWS], options)
        self._take(header, len(rows[0]))
        start = options.skip + header.start
        self.form, self.from_1904 = f"sheet {sheet.name!r}", markup.from_1904
        self.durations = frozenset(
            column
            for row in cells[start : start + HEAD_ROWS]
            for column, cell in enumerate(row)
            if isinstance(cell, timedelta)
        )
        self._cells = tidied(frame_of(rows[start:], len(self.names)), start + 1)

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        yield self.sample()

    def sample(self) -> Batch:
        return Batch(self._cells, 1)


def read_sheets(path: Path, options: Options) -> tuple[dict[str, Source], list[str]]:
    """The tables by their names, "" for a lone one; and the names of sheets that hold notes."""
    wanted = listed(() if options.sheet is None else options.sheet)
    try:
        markup = Markup(path)
        for name, extent in markup.extents.items():
            _check_extent(name, extent)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            every = wanted == [ALL] and ALL not in book.sheet_names
            names = _visible(book) if every or not wanted else [_name_of(book, w) for w in wanted]
            sheets = [_load(book, name, markup) for name in names]
    except (CalamineError, BadZipFile, ParseError, KeyError, zlib.error) as error:
        raise ValueError(f"the file is not a workbook that can be opened: {error}") from None
    if not (every or len(wanted) > 1):
        return {"": Sheet(_only_table(sheets), markup, options)}, []

    sheets = [sheet for sheet in sheets if sheet.height > options.skip or not every]
    full = [sheet.name for sheet in sheets if not every or _has_numbers(sheet)]
    tables: dict[str, Source] = {}
    for sheet in sheets:
        with naming(sheet.name):
            tables[sheet.name] = Sheet(sheet, markup, options)
    # A sheet with hardly a number is a page of notes, unless it has the columns of a table.
    full = full or list(tables)
    headings = {heading for name in full for heading in tables[name].names}
    notes = [
        name
        for name, table in tables.items()
        if name not in full and not (table.has_header and headings.issuperset(table.names))
    ]
    return {name: table for name, table in tables.items() if name not in notes}, notes


def _visible(book: CalamineWorkbook) -> list[str]:
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if not names:
        raise ValueError(f"no sheet is visible: choose among {book.sheet_names} with --sheet")
    return names


def _only_table(sheets: list[CalamineSheet]) -> CalamineSheet:
    tables = [sheet for sheet in sheets if len(sheets) > 1 and _has_numbers(sheet)]
    if len(tables) > 1:
        names = ", ".join(repr(sheet.name) for sheet in tables)
        raise ValueError(
            f"several sheets hold numbers: choose one of {names} with --sheet, or pass "
            f"--sheet {ALL}"
        )
    return tables[0] if tables else max(sheets, key=lambda sheet: sheet.height)


def _load(book: CalamineWorkbook, name: str, markup: Markup) -> CalamineSheet:
    _check_extent(name, markup.extent(name))
    sheet = book.get_sheet_by_name(name, load_merged_cells=name not in markup.merged)
    last_row, last_column = sheet.end or (0, 0)
    check_size(f"the cells of {name!r}", (last_row + 1) * (last_column + 1), MAX_SHEET_CELLS)
    return sheet


def _name_of(book: CalamineWorkbook, choice: str) -> str:
    numbered = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    name = choice if choice in book.sheet_names else numbered.get(choice)
    if name is None:
        raise ValueError(f"there is no sheet {choice!r}, only {book.sheet_names}")
    return name


def _check_extent(name: str, extent: Extent) -> None:
    cells = extent.rows * extent.columns
    if cells > max(ROOMY_CELLS, _SPARSEST * extent.filled):
        raise ValueError(
            f"sheet {name!r} has only {extent.filled:,} cells, but they reach row {extent.rows:,} "
            f"and column {extent.columns:,}: delete the stray cells that lie far from the table"
        )
    check_size(f"the cells of {name!r}", cells, MAX_SHEET_CELLS)


def _has_numbers(sheet: CalamineSheet) -> bool:
    """More than the one or two that a page of notes may have."""
    head = sheet.to_python(False, HEAD_ROWS)
    return sum(kind_of(_as_text(cell)) == Kind.NUMBER for row in head for cell in row) > 2


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return _as_text(cell / timedelta(1)) if isinstance(cell, timedelta) else str(cell).strip()


def _fill_merged(rows: list[Row], merged: list[Span]) -> None:
    """A name that is merged down several rows belongs to each of them. A reading does not."""
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(rows) and left < len(rows[top]):
            cell = rows[top][left]
            if left == 0 or kind_of(cell) != Kind.NUMBER:
                for row in rows[top + 1 : bottom + 1]:
                    if row[left]:  # pandas overstates a span in .ods
                        break
                    row[left] = cell
