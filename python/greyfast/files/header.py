"""Finds the column names and the first row of data, below any titles."""

import re
from itertools import pairwise, zip_longest
from typing import NamedTuple

from greyfast.files import words
from greyfast.files.cells import Kind, kind_of, usual_kind
from greyfast.files.days import are_dates_in_digits

Row = list[str]
HEAD_ROWS = 200

_AFFIXED = re.compile(r"(\D*?)(\d.*\d|\d)(\D*)")
_NOT_A_NAME = re.compile(r"^\W|\b\d")


class Header(NamedTuple):
    names: Row  # empty if there is no header
    start: int  # how many rows come before the data


def find_header(head: list[Row], wanted: bool | None) -> Header:
    """`wanted` says whether there is a header, if the user has."""
    rows = {place: row for place, row in enumerate(head) if any(row)}
    if not rows:
        raise ValueError("the file is empty")
    if wanted is False:
        return Header([], 0)
    table = _Head(rows)
    first = next((place for place in rows if table.is_data(place)), None)
    if first is None:
        return Header(head[min(rows)], min(rows) + 1)  # what is wrong is told with the columns

    above = [place for place in rows if place < first]
    labels = [place for place in above if table.is_label(place)]
    if not labels:
        if wanted or _is_timeline(head[first], table):
            return Header(head[first], first + 1)
        return Header([], next((place for place in above if not table.is_title(place)), first))

    # Group names may stand above the names, and units below them.
    block = [labels.pop()]
    while labels and labels[-1] == block[0] - 1:
        block.insert(0, labels.pop())
    if len(head[first]) == 1:  # titles look like names here, and so may a badly written reading
        best = max(block, key=lambda place: (not _NOT_A_NAME.search(head[place][0]), place))
        return Header(head[best], best + 1)
    best = max(block, key=lambda place: _merit(head[place], table))
    units = [place for place in block if place >= best and not table.matches(place)]
    groups = head[best - 1] if best - 1 in block else []
    names = [
        name or (group if words.names_time(group) or words.names_id(group) else "")
        for name, group in zip_longest(head[best], groups[: len(head[best])], fillvalue="")
    ]
    return Header(names, max([best, *units]) + 1)


class _Head:
    """The first rows, each judged against the columns that hold numbers or dates."""

    def __init__(self, rows: dict[int, Row]) -> None:
        self._rows = rows
        self._kinds = {place: list(map(kind_of, row)) for place, row in rows.items()}
        voters = [kinds for kinds in self._kinds.values() if Kind.NUMBER in kinds]
        usual = map(usual_kind, zip_longest(*voters, fillvalue=Kind.EMPTY))
        self.typed = {i: kind for i, kind in enumerate(usual) if kind in (Kind.NUMBER, Kind.DATE)}

    def _count(self, place: int, wanted: Kind, found: Kind) -> int:
        kinds = self._kinds[place]
        return sum(self.typed.get(i) == wanted and kind == found for i, kind in enumerate(kinds))

    def matches(self, place: int) -> int:
        return sum(self._count(place, kind, kind) for kind in (Kind.NUMBER, Kind.DATE))

    def is_data(self, place: int) -> bool:
        dated = Kind.DATE not in self.typed.values() or self._count(place, Kind.DATE, Kind.DATE)
        numbers = self._count(place, Kind.NUMBER, Kind.NUMBER)
        return bool(dated and numbers and not self.is_label(place))

    def is_title(self, place: int) -> bool:
        return Kind.TEXT in self._kinds[place] and not self.matches(place)

    def is_label(self, place: int) -> bool:
        row = self._rows[place]
        cells = [row[i] if i < len(row) else "" for i in self.typed]
        if set(self._kinds[place]) == {Kind.EMPTY}:  # dashes for units, or a missing reading
            return len(row) > 1 and place - 1 in self._rows
        if not self.matches(place):
            is_units = not row[0] and place - 1 in self._rows and any(cells)
            has_dates = self._count(place, Kind.NUMBER, Kind.DATE) > 1
            return is_units or has_dates or 2 * sum(map(bool, cells)) > len(cells)
        # The series may be named by numbers, and then only the time's name gives the row away.
        over_dates = [
            c for c, i in zip(cells, self.typed, strict=True) if self.typed[i] == Kind.DATE
        ]
        if over_dates:
            return cells.count("") <= 1 and not re.search(r"\d", "".join(over_dates))
        return any(map(words.names_time, cells))


def _merit(row: Row, table: _Head) -> tuple[int, ...]:
    kinds = list(map(kind_of, row))
    known = sum(words.names_time(cell) or words.names_id(cell) for cell in row)
    distinct = len({cell for cell in row if cell})
    # A group's name spans several series, and leaves all but the first without one.
    over_numbers = [cell for i, cell in enumerate(row) if table.typed.get(i) == Kind.NUMBER]
    names_all = len(set(over_numbers) - {""}) == len(over_numbers) > 1
    has_dates = kinds.count(Kind.DATE) > 2
    return has_dates, known > 0 or names_all, distinct, names_all, known, kinds.count(Kind.TEXT)


def _is_timeline(row: Row, table: _Head) -> bool:
    """Whether a first row of numbers, such as `site, 2021, 2022, 2023`, is a header of times."""
    cells = [cell for cell in row if kind_of(cell) == Kind.NUMBER]
    if len(cells) < 2 or Kind.DATE in table.typed.values():
        return False
    heads_ids = not row[0] or words.names_id(row[0])
    return _are_years(cells) or are_dates(cells) or (heads_ids and _are_rising(cells))


def times_in_names(names: Row) -> dict[int, str]:
    """The time that each column is named after, where the names are a row of times."""
    kinds = list(map(kind_of, names))
    dated = {i: name for i, name in enumerate(names) if kinds[i] == Kind.DATE}
    if len(dated) > 1:
        return dated
    groups: dict[tuple[str, str], dict[int, str]] = {}
    for i, name in enumerate(names):
        if match := _AFFIXED.fullmatch(name):
            groups.setdefault((match[1], match[3]), {})[i] = match[2]
    (before, after), times = max(groups.items(), key=lambda g: len(g[1]), default=(("", ""), {}))
    cells = list(times.values())
    if len(cells) < 2:
        return {}
    if are_dates(cells) or _are_years(cells):
        return times
    counts_time = (
        not before + after or words.names_time(before + after) or after in ("d", "天", "期", "次")
    )
    return times if counts_time and len(times) < len(names) and _are_rising(cells) else {}


def are_dates(cells: Row) -> bool:
    return all(kind_of(cell) == Kind.DATE for cell in cells) or are_dates_in_digits(cells)


def _are_years(cells: Row) -> bool:
    if not all(re.fullmatch(r"(1[89]|2[01])\d\d", cell) for cell in cells):
        return False
    steps = {int(later) - int(earlier) for earlier, later in pairwise(cells)}
    return len(steps) == 1 and 0 < abs(steps.pop()) <= 10


def _are_rising(cells: Row) -> bool:
    plain = all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells)
    return plain and all(float(a) < float(b) for a, b in pairwise(cells))
