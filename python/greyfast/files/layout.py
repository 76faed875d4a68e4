"""Finds the columns of the ids, the times and the readings, or asks where that is not clear."""

from collections.abc import Callable
from typing import NamedTuple

from greyfast.files import words
from greyfast.files.cells import Kind
from greyfast.files.days import ORDERS
from greyfast.files.header import are_dates, times_in_names
from greyfast.files.options import NONE, Choice, Options, listed
from greyfast.files.source import Source
from greyfast.files.survey import Survey

_MANY_CLASHES = 0.2  # a few repeated times are mistakes; this many are several series


class Layout(NamedTuple):
    """Columns by their place. With several `values` each is a series, or if `across` a time."""

    ids: list[int]
    times: list[int]  # the parts of one time, such as a day and an hour
    values: list[int]
    drivers: list[int]
    across: list[str]  # the time of each of `values`
    dated: bool  # whether the times are dates that have to be read from text or digits
    unused: list[int]

    @property
    def used(self) -> list[int]:
        return [*self.ids, *self.times, *self.values, *self.drivers]


def find_layout(source: Source, options: Options) -> Layout:
    roles = _Roles(source, options)
    timeline = {} if options.time else times_in_names(source.names)
    dated = bool(timeline) and are_dates(list(timeline.values()))
    # Beside a column of times, names such as 101 and 102 are those of series.
    if options.across or dated or (timeline and not roles.has_time_column()):
        return roles.across(timeline, dated or bool(timeline and options.date_format))
    return roles.down()


class _Roles:
    """Gives out the columns: first those that the user named, then the time, id and readings."""

    def __init__(self, source: Source, options: Options) -> None:
        self._names, self._labels, self._options = source.names, source.labels, options
        self._has_header, self._survey = source.has_header, Survey(source, options)
        self._kinds, self._free = self._survey.kinds, list(range(len(source.names)))
        self._ids, self._times, self._values, self._drivers = (
            self._take(f"--{role}", getattr(options, role))
            for role in ("id", "time", "value", "driver")
        )

    def has_time_column(self) -> bool:
        return bool(self._of(Kind.DATE) or self._named(words.names_time))

    # A series in each row.

    def across(self, timeline: dict[int, str], dated: bool) -> Layout:
        if self._drivers or self._times:
            raise ValueError("--driver and --time need a table whose times run down a column")
        if timeline and not timeline.keys() >= set(self._values):
            raise ValueError(f"--value must be among the times: {self._labels(list(timeline))}")
        headed = sorted(timeline.keys() - self._ids)
        values = self._claim(self._values or headed or self._of(Kind.NUMBER, Kind.EMPTY))
        if not values:
            raise ValueError("no column holds numbers")
        if timeline and not self._values and (strays := self._strays(values)):
            raise ValueError(
                f"{self._labels(strays)} stands among the times but is not one: correct its "
                "heading, or choose the columns with --value"
            )
        ids = self._ids if self._options.id else self._claim(self._row_id(values[0]))
        times = [timeline.get(column, str(i)) for i, column in enumerate(values, 1)]
        return Layout(ids, [], values, [], times, dated, self._unused())

    def _strays(self, times: list[int]) -> list[int]:
        """Columns of numbers that lie among the times, or whose heading is as full of digits."""
        digits = [sum(map(str.isdigit, name)) for name in self._names]
        like = max(3, digits[times[0]] - 2)
        return [c for c in self._of(Kind.NUMBER) if times[0] < c < times[-1] or digits[c] >= like]

    def _row_id(self, first_value: int) -> list[int]:
        before = [c for c in self._free if c < first_value and not self._survey.is_blank(c)]
        likely = [*self._named(words.names_id), *self._of(Kind.TEXT)]
        for column in sorted(likely or before, key=self._is_counter):
            if self._survey.is_filled(column) and self._survey.names_each_row(column, first_value):
                return [column]
        if before:
            raise ValueError(
                f"none of {self._labels(before)} names each row once: name one or more with --id"
            )
        return []

    # Times that run down a column.

    def down(self) -> Layout:
        times = self._times if self._options.time else self._claim(self._find_times())
        if len(self._of(Kind.NUMBER)) > 1 or self._values:
            self._claim([column for column in self._free if self._is_counter(column)][:1])
        ids = self._ids if self._options.id else self._claim(self._find_id(times))
        values = self._values or self._claim(self._find_values(ids, times))
        if len(values) > 1 and self._has_header:
            self._check_names(values)
        return Layout(ids, times, values, self._drivers, [], self._is_dated(times), self._unused())

    def _find_times(self) -> list[int]:
        survey, numbers, named = self._survey, self._of(Kind.NUMBER), self._named(words.names_time)
        dates = self._of(Kind.DATE) or self._dates_in_digits(numbers, named)
        parts = [column for column in words.calendar_parts(self._names) if column in self._free]
        if not dates and len(parts) > 1:
            return parts
        found = [column for column in dates if column in named] or dates or named
        found = [column for column in found if not self._is_counter(column)] or found
        if len(found) > 1:
            raise ValueError(f"{self._labels(found)} may each be the time: choose with --time")
        if found and not dates and words.names_date(self._names[found[0]]):
            self._refuse_days_without_years(found[0])
        if found:
            return found + (self._of(Kind.CLOCK)[:1] if dates else [])
        if len(numbers) + len(self._values) < 2 or not numbers:
            return []
        labels = range(numbers[0])
        if all(map(survey.repeats, labels)) and survey.counts_up(numbers[0], again=bool(labels)):
            return numbers[:1]
        raise ValueError(
            f"none of {self._labels(self._free)} is clearly the time: name it with --time, or pass "
            "--time none if the rows are evenly spaced, or --across if each row is a series"
        )

    def _dates_in_digits(self, numbers: list[int], named: list[int]) -> list[int]:
        """A level such as 2001.09 looks like a month, but some column has to hold the readings."""
        dates = list(filter(self._survey.holds_dates_in_digits, numbers))
        if self._values or set(numbers) - {*dates, *named}:
            return dates
        return [column for column in dates if column in named or column != numbers[-1]]

    def _refuse_days_without_years(self, column: int) -> None:
        if self._kinds[column] == Kind.NUMBER and self._survey.may_be_month_dot_day(column):
            raise ValueError(
                f"{self._labels([column])} seems to hold days without a year: add the year, or "
                "name the column with --time if it holds plain numbers"
            )

    def _is_dated(self, times: list[int]) -> bool:
        if not times or (len(times) == 1 and self._survey.column(times[0]).dtype.is_temporal()):
            return False
        if len(times) > 1 or self._options.date_format not in (None, *ORDERS):
            return True
        return self._kinds[times[0]] != Kind.NUMBER or self._survey.holds_dates_in_digits(times[0])

    def _find_id(self, times: list[int]) -> list[int]:
        """An id repeats, and no time does within it."""
        survey = self._survey
        spare = len(self._of(Kind.NUMBER)) - (not self._values)  # numbers beside the readings
        able = [c for c in self._free if not survey.is_blank(c)]
        able = [c for c in able if spare > 0 or self._kinds[c] != Kind.NUMBER]
        named = [c for c in able if words.names_id(self._names[c])]
        numbers = [c for c in able if self._kinds[c] == Kind.NUMBER and survey.is_filled(c)]
        texts = [c for c in able if self._kinds[c] != Kind.NUMBER and survey.is_filled(c)]
        if not times:
            return self._id_without_times(named or texts)
        if named == self._of(Kind.TEXT) and len(named) == 1 and spare <= 0:
            return named
        if not (named or texts) and (heads := self._ids_written_once(times[0])):
            return heads[:1]
        if survey.clashes(times) < _MANY_CLASHES:
            return self._id_among_distinct_times(times[0], named, texts, numbers, spare)
        for group in (named, texts, numbers):
            if keys := self._keys(group, times):
                return self._one_id(keys)
        if named or texts or spare > 0:
            raise ValueError(
                "the times repeat, but no one column tells the series apart: name one or more of "
                f"{self._labels(self._free)} with --id, or pass --id none"
            )
        return []

    def _ids_written_once(self, time: int) -> list[int]:
        """As merged cells are saved in CSV. Passing over such a column would mix its series."""
        leading = [c for c in self._of(Kind.TEXT) if c < time]
        heads = [c for c in leading if self._survey.column(c)[0] is not None]
        return heads if heads and not self._survey.is_in_order(time) else []

    def _keys(self, able: list[int], times: list[int]) -> list[int]:
        """The columns that tell apart the rows of one time. Readings do too, but seldom repeat."""
        survey, clashes = self._survey, self._survey.clashes(times)
        keys = [c for c in able if survey.is_filled(c) and 4 * survey.clashes(times, c) <= clashes]
        # In the first rows of a long file, an id may not have come round again.
        return list(filter(survey.repeats, keys)) or [
            c
            for c in keys
            if self._kinds[c] != Kind.NUMBER
            or words.names_id(self._names[c])
            or (not survey.is_whole and survey.holds_integers(c))
        ]

    def _id_among_distinct_times(
        self, time: int, named: list[int], texts: list[int], numbers: list[int], spare: int
    ) -> list[int]:
        """There is one series or a wide table, or else each series is read on days of its own."""
        survey = self._survey
        # Numbers to the right of the time may be the readings of a "dew point" or a "north well".
        named = [c for c in named if c < time or self._kinds[c] != Kind.NUMBER]
        if keys := list(filter(survey.repeats, named)):
            return self._one_id(keys)

        constant = [c for c in texts + numbers if survey.is_constant(c)]
        texts = [c for c in texts if survey.repeats(c) and c not in constant]
        numbers = [c for c in numbers if survey.repeats(c) and c not in constant]
        numbers = list(filter(survey.is_grouped, numbers))
        times_restart = bool(texts or numbers) and not survey.is_in_order(time)
        if texts and times_restart:
            return self._one_id(texts)
        if unclear := texts or [c for c in numbers if times_restart or c < time]:
            raise ValueError(
                f"{self._labels(unclear)} may tell series apart, or only describe the readings: "
                "name the id with --id, or pass --id none"
            )

        # A column that has not changed may do so further on, and one that leads names the series.
        if not survey.is_whole and (keys := [c for c in constant if self._kinds[c] != Kind.NUMBER]):
            return keys[:1]
        is_wide = self._has_header and not self._values and spare > (self._kinds[0] == Kind.NUMBER)
        return [0] if 0 in constant and not is_wide else []

    def _id_without_times(self, able: list[int]) -> list[int]:
        able = [
            c for c in able if not words.names_time(self._names[c]) and self._kinds[c] != Kind.DATE
        ]
        keys = list(filter(self._survey.repeats, able))
        if able and not (keys or self._options.time):
            raise ValueError(
                f"{self._labels(able[:1])} holds neither ids that repeat nor times that can be "
                "read: name the time with --time and its spelling with --date-format, or pass "
                "--time none if the rows are evenly spaced"
            )
        return self._one_id(keys)

    def _one_id(self, able: list[int]) -> list[int]:
        """Texts that group the rows alike, as a name and a code do, are as good as each other."""
        if len(able) > 1 and (
            self._kinds[able[0]] == Kind.NUMBER or not self._survey.group_alike(able)
        ):
            raise ValueError(f"{self._labels(able)} may each be the id: choose with --id")
        return able[:1]

    def _find_values(self, ids: list[int], times: list[int]) -> list[int]:
        may_begin_late = not (ids or self._survey.is_whole)
        values = self._of(Kind.NUMBER, Kind.EMPTY) if may_begin_late else self._of(Kind.NUMBER)
        values = [c for c in values if not words.names_time(self._names[c])] or values
        if not values:
            raise ValueError(
                f"no column of readings holds numbers; the columns are "
                f"{self._labels(range(len(self._names)))}. See --separator, --skip and --value"
            )
        if len(values) == 1 or not (ids or self._drivers):
            return values
        # Beside x and z, a column named y is no likelier than they are.
        usual = "y" if [self._names[column] for column in times] == ["ds"] else "value"
        if named := [column for column in values if words.plain(self._names[column]) == usual]:
            return named[:1]
        raise ValueError(f"{self._labels(values)} may each be the readings: choose with --value")

    def _check_names(self, values: list[int]) -> None:
        seen = {""}
        for column in values:
            if self._names[column] in seen:
                raise ValueError(
                    f"column {column + 1} holds a series, but has no name of its own: correct the "
                    "header, or choose the columns with --value"
                )
            seen.add(self._names[column])

    # The columns that have no role yet.

    def _of(self, *kinds: Kind) -> list[int]:
        return [column for column in self._free if self._kinds[column] in kinds]

    def _named(self, fits: Callable[[str], bool]) -> list[int]:
        return [column for column in self._free if fits(self._names[column])]

    def _is_counter(self, column: int) -> bool:
        named = self._has_header and words.names_counter(self._names[column])
        return named and self._kinds[column] == Kind.NUMBER and self._survey.counts_up(column)

    def _unused(self) -> list[int]:
        return [c for c in self._free if self._names[c] or self._kinds[c] != Kind.EMPTY]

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
