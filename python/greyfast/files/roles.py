"""The roles that columns have, and the columns that still have none."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from greyfast.files import words
from greyfast.files.cells import Kind
from greyfast.files.days import are_week_codes
from greyfast.files.options import NONE, Choice, Options, listed
from greyfast.files.source import Source
from greyfast.files.survey import Survey


class Layout(NamedTuple):
    """Columns by their place. With several `values` each is a series, or if `across` a time.

    With both `times` and `across`, a row and a heading each give a part of the time.
    """

    ids: list[int]
    times: list[int]  # the parts of one time, such as a day and an hour
    values: list[int]
    drivers: list[int]
    across: list[str]  # the time of each of `values`
    dated: bool  # whether the times are dates that have to be read from text or digits
    weeks: bool  # whether 202401 is a week
    types: tuple[pl.DataType, ...]  # of the ids and times
    unused: list[int]

    @property
    def timed(self) -> bool:
        return bool(self.times or self.across)

    @property
    def is_one_series(self) -> bool:
        return not self.ids and (bool(self.times) if self.across else len(self.values) == 1)

    @property
    def is_wide(self) -> bool:
        """Whether a blank only means that other series were read then, and keeps no place."""
        return bool(self.across or (len(self.values) > 1 and self.times and not self.drivers))

    @property
    def used(self) -> list[int]:
        return [*self.ids, *self.times, *self.values, *self.drivers]


class Roles:
    """Gives out the columns that the user named, and keeps the others free to be claimed."""

    def __init__(self, source: Source, options: Options) -> None:
        self._names, self._labels, self._options = source.names, source.labels, options
        self._has_header, self._survey = source.has_header, Survey(source, options)
        self._kinds, self._free = self._survey.kinds, list(range(len(source.names)))
        self._durations = source.durations
        # What has chosen a measure in a header of two rows names no column.
        values = [
            wanted
            for wanted in listed(options.value)
            if not any(words.is_called(measure, wanted) for measure in source.measures)
        ]
        self._ids, self._times = self._take("--id", options.id), self._take("--time", options.time)
        self._values = self._take("--value", values)
        self._drivers = self._take("--driver", options.driver)
        free = set(self._free)
        self._spare = self._claim([column for column in source.spare if column in free])

    def _layout(
        self, ids: list[int], times: list[int], values: list[int], across: list[str], dated: bool
    ) -> Layout:
        if times:
            weeks = len(times) == 1 and self._survey.holds_weeks(times[0])
        else:
            weeks = are_week_codes(
                across, words.names_week(self._names[values[0]].strip("0123456789"))
            )
        types = tuple(self._survey.column(column).dtype for column in ids + times)
        unused = [c for c in self._free if self._names[c] or self._kinds[c] != Kind.EMPTY]
        unused += self._spare
        return Layout(
            ids, times, values, self._drivers, across, dated or weeks, weeks, types, unused
        )

    # The columns that have no role yet.

    def _of(self, *kinds: Kind) -> list[int]:
        return [column for column in self._free if self._kinds[column] in kinds]

    def _named(self, fits: Callable[[str], bool]) -> list[int]:
        return [column for column in self._free if fits(self._names[column])]

    def _called(self, spellings: tuple[str, ...]) -> list[int]:
        return self._named(lambda name: words.plain(name) in spellings)

    def _is_counter(self, column: int) -> bool:
        name = self._names[column]
        named = (self._has_header and words.names_counter(name)) or words.is_placeholder(name)
        return named and self._kinds[column] == Kind.NUMBER and self._survey.counts_up(column)

    def _is_index(self, column: int) -> bool:
        """Row labels without a name, as pandas and R write them, need not count up."""
        name = self._names[column]
        unnamed = words.is_placeholder(name) or (self._has_header and not (column or name))
        return unnamed and self._survey.holds_integers(column)

    def _take(self, option: str, choice: Choice) -> list[int]:
        wanted = listed(choice)
        if wanted == [NONE] and option in ("--id", "--time") and NONE not in self._names:
            return []
        columns = [self._place(option, name) for name in wanted]
        if len(set(columns) & set(self._free)) < len(columns):
            raise ValueError(f"{option} names a column that is already in use")
        return self._claim(columns)

    def _place(self, option: str, name: str) -> int:
        for same in (str, lambda text: text.strip().casefold()):
            found = [i for i, own in enumerate(self._names) if same(own) == same(name)]
            if len(found) > 1:
                raise ValueError(f"{option}: several columns are named {name!r}; give its number")
            if found:
                return found[0]
        if name.isdecimal() and 1 <= int(name) <= len(self._names):
            return int(name) - 1
        every = self._labels(range(len(self._names)))
        raise ValueError(f"{option}: there is no column {name!r}, only {every}")

    def _claim(self, columns: list[int]) -> list[int]:
        taken = set(columns)
        self._free = [column for column in self._free if column not in taken]
        return columns
