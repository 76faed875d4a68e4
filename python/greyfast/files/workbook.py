"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from greyfast.files.cells import Kind, kind_of
from greyfast.files.header import HEAD_ROWS, Row, find_header
from greyfast.files.options import Options
from greyfast.files.source import Batch, Source, frame_of, tidied
from greyfast.limits import check_size

MAX_SHEET_CELLS = 50_000_000


class Workbook(Source):
    """Cells become text, so that a workbook and its CSV export are understood alike."""

    def __init__(self, path: Path, options: Options) -> None:
        try:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                sheet = _choose_sheet(book, options.sheet)
                rows = _rows_of(sheet)
        except CalamineError as error:
            raise ValueError(f"the file is not a workbook that can be opened: {error}") from None
        _fill_merged(rows, sheet)
        rows = rows[options.skip :]
        header, start = find_header(rows[:HEAD_ROWS], options.header)
        self.form = f"sheet {sheet.name!r}"
        self.has_header, self.names = bool(header), header or [""] * len(rows[0])
        self._cells = tidied(frame_of(rows[start:], len(self.names)), options.skip + start + 1)

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        yield self.sample()

    def sample(self) -> Batch:
        return Batch(self._cells, 1)


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> CalamineSheet:
    if wanted is not None:
        numbered = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
        name = str(wanted) if str(wanted) in book.sheet_names else numbered.get(str(wanted))
        if name is None:
            raise ValueError(f"there is no sheet {wanted!r}, only {book.sheet_names}")
        return _load(book, name)
    sheets = [
        _load(book, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if not sheets:
        raise ValueError(f"no sheet is visible: choose among {book.sheet_names} with --sheet")
    tables = [sheet for sheet in sheets if len(sheets) > 1 and _has_numbers(sheet)]
    if len(tables) > 1:
        names = ", ".join(repr(sheet.name) for sheet in tables)
        raise ValueError(f"several sheets hold numbers: choose one of {names} with --sheet")
    return tables[0] if tables else max(sheets, key=lambda sheet: sheet.height)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _has_numbers(sheet: CalamineSheet) -> bool:
    """More than the one or two that a page of notes may have."""
    return (
        sum(kind_of(cell) == Kind.NUMBER for row in _rows_of(sheet, HEAD_ROWS) for cell in row) > 2
    )


def _rows_of(sheet: CalamineSheet, limit: int | None = None) -> list[Row]:
    last_row, last_column = sheet.end or (0, 0)
    check_size(f"the cells of {sheet.name!r}", (last_row + 1) * (last_column + 1), MAX_SHEET_CELLS)
    return [list(map(_as_text, row)) for row in sheet.to_python(False, limit)]


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return _as_text(cell / timedelta(1)) if isinstance(cell, timedelta) else str(cell).strip()


def _fill_merged(rows: list[Row], sheet: CalamineSheet) -> None:
    """A name that is merged down several rows belongs to each of them. A reading does not."""
    try:
        merged = sheet.merged_cell_ranges
    except CalamineError:
        return
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(rows) and left < len(rows[top]):
            cell = rows[top][left]
            if left == 0 or kind_of(cell) != Kind.NUMBER:
                for row in rows[top : bottom + 1]:
                    row[left] = cell
