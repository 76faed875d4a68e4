"""Finds the column names and the first row of data, below any titles."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from greyfast.files import words
from greyfast.files.cells import Kind, kind_of, usual_kind
from greyfast.files.days import are_dates_in_digits, are_week_codes
from greyfast.files.options import Options, listed

Row = list[str]
HEAD_ROWS = 200
_HEAD_COLUMNS = 1_000  # that tell names from data
JOINT = " / "  # between the parts of a name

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
        if top in rows and top + 1 in rows and (pairs := table.pairs(top, top == place)):
            return _choose_measure(head, top, header.start, pairs, listed(options.value))
    return header


def _choose_measure(
    head: list[Row], top: int, start: int, pairs: dict[int, tuple[str, str]], wanted: list[str]
) -> Header:
    """One row of the header names the series or times, and the other what is measured for each.

    The measure is the one that the user wants, or else the running total.
    """
    levels = [list(dict.fromkeys(pair[level] for pair in pairs.values())) for level in (0, 1)]
    asked = [
        [name for name in names if any(is_called(name, w) for w in wanted)] for names in levels
    ]
    totals = [list(filter(words.names_running_total, names)) for names in levels]
    choices = [(level, asked[level]) for level in (1, 0) if asked[level]]
    choices += [(level, totals[level]) for level in (1, 0) if len(totals[level]) == 1]
    level, measures = choices[0] if choices else (1, [])
    if not (measures or wanted):
        options = ", ".join(map(repr, min(reversed(levels), key=len)[:12]))
        raise ValueError(f"{options} may each be the readings: choose with --value")

    # A column outside the pairs has both its names, but an initial level is not a reading of a day.
    names = [
        lower
        if lower and kind_of(upper) == Kind.DATE
        else JOINT.join(dict.fromkeys(filter(None, (upper, lower))))
        for upper, lower in zip_longest(head[top], head[top + 1], fillvalue="")
    ]
    start = max(start, top + 2)
    if start < len(head) and _names_the_index(head[start], min(pairs), head[top + 1][0]):
        names[: min(pairs)], start = head[start][: min(pairs)], start + 1
    for column, pair in pairs.items():
        names[column] = pair[1 - level] if measures == [pair[level]] else JOINT.join(pair)
    spare = [column for column, pair in pairs.items() if pair[level] not in measures]
    return Header(names, start, measures, spare)


def _names_the_index(row: Row, labels: int, lower_level: str) -> bool:
    """pandas names the first `labels` columns in a third row. It could pass for a blank series."""
    if len(row) < labels or not any(row) or any(row[labels:]):
        return False
    return any(map(words.names_time, [*row[:labels], lower_level]))


def is_called(name: str, wanted: str) -> bool:
    """With or without its unit."""
    return wanted.strip().casefold() in (name.casefold(), words.plain(name))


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

    def _count(self, place: int, wanted: Kind, found: Kind) -> int:
        kinds = self._kinds[place]
        return sum(self.typed.get(i) == wanted and kind == found for i, kind in enumerate(kinds))

    def matches(self, place: int) -> int:
        return sum(self._count(place, kind, kind) for kind in (Kind.NUMBER, Kind.DATE))

    def pairs(self, top: int, over_text: bool) -> dict[int, tuple[str, str]]:
        """The two names of each column, where those of a row span the repeating ones below."""
        above, below = self.rows[top], self.rows[top + 1]
        spanning: Iterable[str] = accumulate(above + [""] * len(below), lambda a, b: b or a)
        uses = Counter(below)
        pairs = {
            i: (group, name)
            for i, (group, name) in enumerate(zip(spanning, below, strict=False))
            if group and name and uses[name] > 1 and self.typed.get(i) != Kind.DATE
        }
        groups, names = ({pair[level] for pair in pairs.values()} for level in (0, 1))
        if over_text and any(kind_of(name) in (Kind.NUMBER, Kind.EMPTY) for name in names):
            return {}
        are_crossed = 1 < len(groups) < len(pairs) == len(set(pairs.values()))
        return pairs if are_crossed else {}

    def is_data(self, place: int) -> bool:
        dated = Kind.DATE not in self.typed.values() or self._count(place, Kind.DATE, Kind.DATE)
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
        if is_blank and row[0] and place - 1 in self.rows and Kind.DATE not in self.typed.values():
            return False  # a series without readings
        if not self.matches(place):
            is_units = not row[0] and place - 1 in self.rows and any(cells)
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
    if not all(re.fullmatch(r"(1[89]|2[01])\d\d", cell) for cell in cells):
        return False
    steps = {int(later) - int(earlier) for earlier, later in pairwise(cells)}
    return len(steps) == 1 and 0 < abs(steps.pop()) <= 10


def _are_rising(cells: Row) -> bool:
    plain = all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells)
    return plain and all(float(a) < float(b) for a, b in pairwise(cells))
