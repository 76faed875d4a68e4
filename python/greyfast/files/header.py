"""Finds the column names and the first row of data, below any titles."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from greyfast.files import words
from greyfast.files.cells import Kind, kind_of, usual_kind
from greyfast.files.days import are_dates_in_digits, are_week_codes, is_year
from greyfast.files.measures import Pairs, headings_of, pairs_in
from greyfast.files.options import Options, listed

Row = list[str]
HEAD_ROWS = 200
_HEAD_COLUMNS = 1_000  # that tell names from data

_AFFIXED = re.compile(r"(\D*?)(\d.*\d|\d)(\D*)")
_CODE = re.compile(r" \[\w+\]$")  # as in the World Bank's "2020 [YR2020]"
_NOT_A_NAME = re.compile(r"^\W|\b\d")


class Header(NamedTuple):
    names: Row  # empty if there is no header
    start: int  # how many rows come before the data
    measures: Sequence[str] = ()  # those that are read, where each name spans several
    spare: Sequence[int] = ()  # the columns of the others


def find_header(head: list[Row], options: Options) -> Header:
    rows = {place: row for place, row in enumerate(head) if any(row)}
    if not rows:
        raise ValueError("the file is empty")
    if options.header is False:
        return Header([], 0)
    table = _Head(rows)
    place, header = _find_names(head, table, bool(options.header))
    for top in (place - 1, place) if header.names else ():
        if top in rows and top + 1 in rows:
            pairs = pairs_in(head[top], head[top + 1], table.dates)
            # Below the names there may be readings that happen to recur.
            kinds = {kind_of(lower) for _, lower in pairs.values()}
            if pairs and (top < place or not kinds & {Kind.NUMBER, Kind.EMPTY}):
                both = _two_rows(head[top:], pairs, table, listed(options.value))
                return both._replace(start=max(header.start, top + both.start))
    return header


def _two_rows(head: list[Row], pairs: Pairs, table: "_Head", wanted: list[str]) -> Header:
    above, below, *rest = head
    typed = [row[i] for row in (above, below) for i in table.typed if i < len(row)]
    has_times = bool(table.dates) or any(map(words.names_time, typed))
    names, measures, spare = headings_of(above, below, pairs, wanted, has_times)
    labels = min(pairs)
    if rest and _names_the_index(rest[0], labels, below[0]):
        return Header(rest[0][:labels] + names[labels:], 3, measures, spare)
    return Header(names, 2, measures, spare)


def _names_the_index(row: Row, labels: int, lower_level: str) -> bool:
    """pandas names the first `labels` columns in a third row. It could pass for a blank series."""
    if len(row) < labels or not any(row) or any(row[labels:]):
        return False
    return any(map(words.names_time, [*row[:labels], lower_level]))


def _find_names(head: list[Row], table: "_Head", wanted: bool) -> tuple[int, Header]:
    """The place of the row of names, too. `wanted` says that the user vouches for one."""
    rows = table.rows
    first = next((place for place in rows if table.is_data(place)), None)
    if first is None:
        return min(rows), Header(head[min(rows)], min(rows) + 1)  # the layout tells what is wrong

    above = [place for place in rows if place < first]
    labels = [place for place in above if table.is_label(place)]
    if not labels:
        if wanted or _is_timeline(head[first], table):
            return first, Header(head[first], first + 1)
        return 0, Header([], next((place for place in above if not table.is_title(place)), first))

    # Group names may stand above the names, and units below them.
    block = [labels.pop()]
    while labels and labels[-1] == block[0] - 1:
        block.insert(0, labels.pop())
    if len(head[first]) == 1:  # titles look like names here, and so may a badly written reading
        best = max(block, key=lambda place: (not _NOT_A_NAME.search(head[place][0]), place))
        return best, Header(head[best], best + 1)
    best = max(block, key=lambda place: _merit(head[place], table))
    units = [place for place in block if place >= best and not table.matches(place)]
    groups = head[best - 1] if best - 1 in block else []
    names = [
        name or (group if words.names_time(group) or words.names_id(group) else "")
        for name, group in zip_longest(head[best], groups[: len(head[best])], fillvalue="")
    ]
    return best, Header(names, max([best, *units]) + 1)


class _Head:
    """The first rows, each judged against the columns that hold numbers or dates."""

    def __init__(self, rows: dict[int, Row]) -> None:
        self.rows = rows
        self._kinds = {
            place: list(map(kind_of, row[:_HEAD_COLUMNS])) for place, row in rows.items()
        }
        voters = [kinds for kinds in self._kinds.values() if Kind.NUMBER in kinds]
        usual = map(usual_kind, zip_longest(*voters, fillvalue=Kind.EMPTY))
        self.typed = {i: kind for i, kind in enumerate(usual) if kind in (Kind.NUMBER, Kind.DATE)}
        self.dates = {i for i, kind in self.typed.items() if kind == Kind.DATE}

    def _count(self, place: int, wanted: Kind, found: Kind) -> int:
        kinds = self._kinds[place]
        return sum(self.typed.get(i) == wanted and kind == found for i, kind in enumerate(kinds))

    def matches(self, place: int) -> int:
        return sum(self._count(place, kind, kind) for kind in (Kind.NUMBER, Kind.DATE))

    def is_data(self, place: int) -> bool:
        dated = not self.dates or self._count(place, Kind.DATE, Kind.DATE)
        numbers = self._count(place, Kind.NUMBER, Kind.NUMBER)
        return bool(dated and numbers and not self.is_label(place))

    def is_title(self, place: int) -> bool:
        return Kind.TEXT in self._kinds[place] and not self.matches(place)

    def is_label(self, place: int) -> bool:
        row = self.rows[place]
        cells = [row[i] if i < len(row) else "" for i in self.typed]
        if set(self._kinds[place]) == {Kind.EMPTY}:  # dashes for units, or a missing reading
            return len(row) > 1 and place - 1 in self.rows
        is_blank = all(kind_of(cell) == Kind.EMPTY for cell in cells)
        if is_blank and row[0] and place - 1 in self.rows and not self.dates:
            return False  # a series without readings
        if not self.matches(place):
            is_units = not row[0] and place - 1 in self.rows and any(cells)
            has_dates = self._count(place, Kind.NUMBER, Kind.DATE) > 1
            return is_units or has_dates or 2 * sum(map(bool, cells)) > len(cells)
        # The series may be named by numbers, and then only the time's name gives the row away.
        if over_dates := [c for c, i in zip(cells, self.typed, strict=True) if i in self.dates]:
            return cells.count("") <= 1 and not re.search(r"\d", "".join(over_dates))
        return any(map(words.names_time, cells))


def _merit(row: Row, table: _Head) -> tuple[int, ...]:
    row = row[:_HEAD_COLUMNS]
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
    if len(cells) < 2 or table.dates:
        return False
    heads_ids = not row[0] or words.names_id(row[0])
    return are_years(cells) or are_dates(cells) or (heads_ids and _are_rising(cells))


def times_in_names(names: Row) -> dict[int, str]:
    """The time that each column is named after, where the names are a row of times."""
    names = [_CODE.sub("", name) for name in names]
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
    if are_dates(cells) or are_years(cells):
        return times
    counts_time = (
        not before + after or words.names_time(before + after) or after in ("d", "天", "期", "次")
    )
    return times if counts_time and len(times) < len(names) and _are_rising(cells) else {}


def are_dates(cells: Row) -> bool:
    are_spelt_out = all(kind_of(cell) == Kind.DATE for cell in cells)
    return are_spelt_out or are_dates_in_digits(cells) or are_week_codes(cells, False)


def are_years(cells: Row) -> bool:
    if not all(map(is_year, cells)):
        return False
    steps = {int(later) - int(earlier) for earlier, later in pairwise(cells)}
    return len(steps) == 1 and 0 < abs(steps.pop()) <= 10


def _are_rising(cells: Row) -> bool:
    plain = all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells)
    return plain and all(float(a) < float(b) for a, b in pairwise(cells))
