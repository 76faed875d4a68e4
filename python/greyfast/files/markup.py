"""What calamine does not tell of a workbook, or tells too late, read from the file's own markup."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile, is_zipfile

Span = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0

ROOMY_CELLS = 2_000_000  # a sheet up to this size is quick, however empty
_BOOK, _LINKS, _CONTENT = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DATE_MODE = b"\x22\0\2\0\1\0\x0e\0\2\0"  # .xls: the record set to 1904, and the start of the next
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


class Extent(NamedTuple):
    """Where the cells that hold something end, and how many they are."""

    rows: int = 0
    columns: int = 0
    filled: int = 0

    def reaching(self, rows: int, columns: int, filled: int) -> "Extent":
        return Extent(max(self.rows, rows), max(self.columns, columns), self.filled + filled)


class Markup:
    """calamine lays a sheet out in full before it gives its size, and one far cell makes that vast.

    Attributes:
        from_1904: Whether serial numbers count days from 1904.
        merged: The merged cells of each sheet of an OpenDocument file.
        extents: Those of its sheets, all of which are laid out when it is opened.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._members = path, dict[str, str]()
        self.from_1904 = False
        self.merged: dict[str, list[Span]] = {}
        self.extents: dict[str, Extent] = {}
        if not is_zipfile(path):
            self.from_1904 = _DATE_MODE in path.read_bytes()
            return
        with ZipFile(path) as archive:
            if {_BOOK, _LINKS} <= set(archive.namelist()):
                self._read_excel(fromstring(archive.read(_BOOK)), fromstring(archive.read(_LINKS)))
            elif _CONTENT in archive.namelist():
                with archive.open(_CONTENT) as content:
                    self._read_open_document(content)

    def extent(self, sheet: str) -> Extent:
        """That of an .xlsx sheet, unless it declares a small one."""
        extent = Extent()
        if sheet not in self._members:
            return extent
        with ZipFile(self._path) as archive, archive.open(self._members[sheet]) as file:
            declared = _DIMENSION.search(block := file.read(1 << 22))
            room = max(ROOMY_CELLS, archive.getinfo(file.name).file_size)
            if declared and _number(declared[1]) * int(declared[2]) <= room:
                return extent
            while block:  # a sheet also declares the cells that have only a format
                if cells := _FILLED.findall(block + file.readline(1 << 10)):
                    columns = max(map(_number, {letters for letters, _ in cells}))
                    extent = extent.reaching(int(cells[-1][1]), columns, len(cells))
                block = file.read(1 << 22)
        return extent

    def _read_excel(self, book: Element, links: Element) -> None:
        self.from_1904 = any(part.get("date1904") in ("1", "true") for part in book)
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in book.iterfind(".//{*}sheet"):
            for target in (targets[link] for link in sheet.attrib.values() if link in targets):
                member = "xl/" + target.removeprefix("/").removeprefix("xl/")
                self._members[sheet.get("name", "")] = member

    def _read_open_document(self, content: IO[bytes]) -> None:
        top, extent, merged = 0, Extent(), list[Span]()
        for _, element in iterparse(content):
            if element.tag == f"{_TABLE}null-date":
                self.from_1904 = element.get(f"{_TABLE}date-value", "").startswith("1904")
            elif element.tag == f"{_TABLE}table-row":
                bottom = top + _count(element, "rows-repeated")
                for left, right, cell in _filled_cells(element):
                    extent = extent.reaching(bottom, right, (bottom - top) * (right - left))
                    if (rows := _count(cell, "rows-spanned")) > 1:
                        last = top + rows - 1, left + _count(cell, "columns-spanned") - 1
                        merged.append(((top, left), last))
                top = bottom
                element.clear()
            elif element.tag == f"{_TABLE}table":
                name = element.get(f"{_TABLE}name", "")
                self.extents[name], self.merged[name] = extent, merged
                top, extent, merged = 0, Extent(), []


def _filled_cells(row: Element) -> Iterator[tuple[int, int, Element]]:
    right = 0
    for cell in row:
        left, right = right, right + _count(cell, "columns-repeated")
        if len(cell) or any(name.endswith("}value-type") for name in cell.attrib):
            yield left, right, cell


def _count(element: Element, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}", 1)))


def _number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
