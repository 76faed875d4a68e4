"""A header of two rows, in which each name above spans several below."""

from collections import Counter
from collections.abc import Collection
from itertools import zip_longest
from typing import NamedTuple

from greyfast.files import words
from greyfast.files.cells import Kind, kind_of
from greyfast.files.days import is_year, parts_of_a_year

JOINT = " / "  # between the parts of a name
Pairs = dict[int, tuple[str, str]]  # the upper and lower name of some columns


class Headings(NamedTuple):
    names: list[str]
    measures: list[str]  # those that are read
    spare: list[int]  # the columns of the others


def pairs_in(above: list[str], below: list[str], dates: Collection[int]) -> Pairs:
    """The columns of the groups whose lower names recur; none if the rows are not such a header.

    `dates` are the columns that hold dates, and so belong to no group.
    """
    above = above + [""] * (len(below) - len(above))
    named = [column for column, name in enumerate(below) if name and column not in dates]
    uses = Counter(below[column].casefold() for column in named)
    recurring = [column for column in named if uses[below[column].casefold()] > 1]
    groups = _groups(above, recurring, len({below[column] for column in recurring}))
    pairs = {column: (groups[column], below[column]) for column in named}

    years = {column: pair for column, pair in pairs.items() if is_year(pair[0])}
    if _parts_of_years(years) and not any(words.plain(name) in words.YEAR for name in below):
        return years  # beside a column of years, one above belongs to a title
    # A name of its own after the last group, such as the rainfall's, is not one of its measures.
    shared = {groups[column] for column in recurring}
    measures = set(map(words.plain, below[: max(recurring, default=-1) + 1]))
    pairs = {
        column: (upper, lower)
        for column, (upper, lower) in pairs.items()
        if upper in shared and words.plain(lower) in measures
    }
    return pairs if 1 < len(shared) < len(pairs) else {}


def _groups(above: list[str], recurring: list[int], width: int) -> list[str]:
    """The name over each column. It stands anywhere over its `width` columns, or over the first."""
    last = ""
    groups = [last := name or last for name in above]
    runs = [recurring[start : start + width] for start in range(0, len(recurring), width or 1)]
    names = [{above[column] for column in run} - {""} for run in runs]
    if all(len(over_run) == 1 for over_run in names):
        for run, (name,) in zip(runs, names, strict=True):
            for column in run:
                groups[column] = name
    return groups


def _parts_of_years(pairs: Pairs) -> set[str]:
    """The lower names that are months or quarters, if the upper ones are years."""
    names = list(dict.fromkeys(lower for _, lower in pairs.values()))
    are_years = all(is_year(upper) for upper, _ in pairs.values())
    return {names[place] for place in parts_of_a_year(names)} if are_years else set()


def headings_of(
    above: list[str], below: list[str], pairs: Pairs, wanted: list[str], has_times: bool
) -> Headings:
    """The pairs are the two parts of a time, or else what is measured and whose it is.

    That is a series if the table `has_times` in a column, and otherwise a time.
    """
    # A column outside the pairs has both its names, but an initial level is not a reading of a day.
    names = [
        lower if lower and kind_of(upper) == Kind.DATE else _joined(upper, lower)
        for upper, lower in zip_longest(above, below, fillvalue="")
    ]
    if parts := _parts_of_years(pairs):
        sums = [c for c, (_, part) in pairs.items() if part not in parts and words.names_sum(part)]
        for column, pair in pairs.items():
            names[column] = " ".join(pair)
        return Headings(names, [], sums)

    level, measures = _choose(pairs, wanted)
    chosen = {column: pair[1 - level] for column, pair in pairs.items() if pair[level] in measures}
    if measures:
        owners = {pair[1 - level] for pair in pairs.values()} if has_times else set()
        _refuse_misaligned(pairs, level, owners - set(chosen.values()), measures[0])
    is_one = len(set(map(words.plain, measures))) == 1 and len(set(chosen.values())) == len(chosen)
    for column, pair in pairs.items():
        names[column] = chosen[column] if is_one and column in chosen else _joined(*pair)
    return Headings(names, measures, sorted(pairs.keys() - chosen.keys()))


def _choose(pairs: Pairs, wanted: list[str]) -> tuple[int, list[str]]:
    """The row of the measures, and those that the user wants, or else the running total."""
    rows = {level: list(dict.fromkeys(pair[level] for pair in pairs.values())) for level in (1, 0)}
    for level, names in rows.items():
        if asked := [name for name in names if any(words.is_called(name, w) for w in wanted)]:
            return level, asked
    if any(map(str.isdecimal, wanted)):  # the numbers of columns
        return 1, []
    for level, names in rows.items():
        totals = list(filter(words.names_running_total, names))
        if len(set(map(words.plain, totals))) == 1:
            return level, totals
    if wanted:  # the names of columns, or a mistake that is told when they are sought
        return 1, []
    choices = ", ".join(map(repr, min(rows.values(), key=len)[:12]))
    raise ValueError(f"{choices} may each be the readings: choose with --value")


def _refuse_misaligned(pairs: Pairs, level: int, lacking: set[str], measure: str) -> None:
    """Each series needs the measure, and each column a name of its own."""
    first = {pair: column for column, pair in reversed(pairs.items())}
    for column, pair in pairs.items():
        owner = pair[1 - level]
        if not owner or owner in lacking or first[pair] != column:
            is_lacking = owner and owner in lacking
            fault = f"{owner!r} has no {measure!r}" if is_lacking else "it has no name of its own"
            raise ValueError(
                f"the two rows of headings do not line up at column {column + 1}, as {fault}: "
                "write both names over every column, or give the columns' numbers with --value"
            )


def _joined(*names: str) -> str:
    return JOINT.join(dict.fromkeys(filter(None, names)))
