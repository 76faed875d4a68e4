"""Finds the columns of the ids, the times and the readings, or asks where that is not clear."""

from greyfast.files import words
from greyfast.files.cells import Kind
from greyfast.files.days import ORDERS, parts_of_a_year, runs_into_next_year
from greyfast.files.header import are_dates, are_years, times_in_names
from greyfast.files.options import Options
from greyfast.files.roles import Layout, Roles
from greyfast.files.source import NoReadings, Source

_MANY_CLASHES = 0.2  # a few repeated times are mistakes; this many are several series


def find_layout(source: Source, options: Options) -> Layout:
    roles = _Finder(source, options)
    spare = set(source.spare)
    names = ["" if column in spare else name for column, name in enumerate(source.names)]
    timeline = {} if options.time else times_in_names(names)
    dated = bool(timeline) and are_dates(list(timeline.values()))
    if not (options.time or options.value or options.driver or options.across) and (
        layout := roles.years_by_months(timeline)
    ):
        return layout
    # Beside a column of times, names such as 101 and 102 are those of series.
    if options.across or dated or (timeline and not roles.has_time_column()):
        return roles.across(timeline, dated or bool(timeline and options.date_format))
    return roles.down()


class _Finder(Roles):
    """Of the columns that the user has not named, claims the time, then the id and the readings."""

    def has_time_column(self) -> bool:
        return bool(self._of(Kind.DATE) or self._named(words.names_time))

    def years_by_months(self, timeline: dict[int, str]) -> Layout | None:
        """A row for each year and a column for each month or quarter, or the other way round."""
        survey, labels = self._survey, self._free[:4]
        years = self._called(words.YEAR) or [c for c in labels[:1] if are_years(survey.texts(c))]
        if years and (months := parts_of_a_year(self._names)):
            times, headings = years, {column: self._names[column] for column in months}
            parts = list(headings.values())
        elif timeline and are_years(list(timeline.values())):
            times, headings = list(filter(survey.parts_of_a_year, labels)), timeline
            parts = [part for column in times for part in survey.parts_of_a_year(column)]
        else:
            return None
        if len(times) != 1 or self._of(Kind.DATE) or runs_into_next_year(parts):
            return None
        if not headings.keys() <= set(self._free):
            return None
        self._values = self._claim([*times, *headings])[1:]
        if len(parts) < (
            4 if words.names_sum(parts[0]) else 12
        ):  # the missing ones may only be misspelt
            others = [c for c in self._of(Kind.NUMBER) if c > times[0]]
            self._refuse_strays([c for c in others if not words.names_sum(self._names[c])])
        ids = self._ids if self._options.id else self._claim(self._find_id(times))
        return self._layout(ids, times, self._values, list(headings.values()), True)

    # A series in each row.

    def across(self, timeline: dict[int, str], dated: bool) -> Layout:
        if self._drivers or self._times:
            raise ValueError("--driver and --time need a table whose times run down a column")
        if timeline and not timeline.keys() >= set(self._values):
            raise ValueError(f"--value must be among the times: {self._labels(list(timeline))}")
        headed = sorted(timeline.keys() - self._ids)
        values = self._claim(self._values or headed or self._of(Kind.NUMBER, Kind.EMPTY))
        if not values:
            raise NoReadings("no column holds numbers")
        if timeline and not self._values:
            self._refuse_strays(self._strays(values))
        ids = self._ids if self._options.id else self._claim(self._row_id(values[0]))
        times = [timeline.get(column, str(i)) for i, column in enumerate(values, 1)]
        return self._layout(ids, [], values, times, dated)

    def _refuse_strays(self, columns: list[int]) -> None:
        if columns:
            raise ValueError(
                f"{self._labels(columns)} stands among the times but is not one: correct its "
                "heading, or choose the columns with --value"
            )

    def _strays(self, times: list[int]) -> list[int]:
        """Columns of numbers that lie among the times, or whose heading is as full of digits."""
        digits = [sum(map(str.isdigit, name)) for name in self._names]
        like = max(3, digits[times[0]] - 2)
        return [c for c in self._of(Kind.NUMBER) if times[0] < c < times[-1] or digits[c] >= like]

    def _row_id(self, first_value: int) -> list[int]:
        before = [c for c in self._free if c < first_value and not self._survey.is_blank(c)]
        likely = [*self._named(words.names_id), *self._of(Kind.TEXT)]
        able = list(filter(self._survey.is_filled, sorted(likely or before, key=self._is_counter)))
        able = [column for column in able if not self._is_misspelt(column)]
        for column in able:
            if self._survey.name_each_row([column]):
                return [column]
        together = [column for column in before if column in able]
        if together and self._survey.name_each_row(together):  # an indicator and a country, say
            return self._survey.fewest(together)
        if before:
            raise ValueError(
                f"none of {self._labels(before)} names each row once: name one or more with --id"
            )
        return []

    def _is_misspelt(self, column: int) -> bool:
        """Whether a name tells apart rows that its code does not, as 'Series Code' might not."""
        thing = words.plain(self._names[column]).removesuffix(" name")
        return any(self._survey.disagree(column, code) for code in self._called((f"{thing} code",)))

    # Times that run down a column.

    def down(self) -> Layout:
        if self._is_sdmx():
            return self._sdmx()
        times = self._times if self._options.time else self._claim(self._find_times())
        if len(self._of(Kind.NUMBER)) > 1 or self._values:
            self._claim([column for column in self._free if self._is_counter(column)][:1])
        ids = self._ids if self._options.id else self._claim(self._find_id(times))
        values = self._values or self._claim(self._find_values(ids, times))
        if len(values) > 1 and self._has_header:
            self._check_names(values)
        return self._layout(ids, times, values, [], self._is_dated(times))

    def _coded(self, code: str) -> list[int]:
        return self._named(lambda name: name.partition(":")[0].upper() == code)[:1]

    def _is_sdmx(self) -> bool:
        return not self._options.time and all(map(self._coded, ("TIME_PERIOD", "OBS_VALUE")))

    def _sdmx(self) -> Layout:
        """The statistics offices' standard: what names a series comes before the readings."""
        times = self._claim(self._coded("TIME_PERIOD"))
        values = self._values or self._claim(self._coded("OBS_VALUE"))
        labels = [c for c in self._of(Kind.TEXT, Kind.NUMBER) if c < max(times + values)]
        labels = [c for c in labels if not self._names[c].upper().startswith("OBS_")]
        labels = list(filter(self._survey.is_filled, labels))
        ids = self._ids if self._options.id else self._claim(self._survey.fewest(labels))
        return self._layout(ids, times, values, [], self._is_dated(times))

    def _find_times(self) -> list[int]:
        survey, numbers, named = self._survey, self._of(Kind.NUMBER), self._named(words.names_time)
        dates = self._of(Kind.DATE)
        if not all(survey.is_constant(c) for c in set(named) & set(numbers)):
            dates = [c for c in dates if c in named or not survey.is_constant(c)]  # not an export's
        dates = (
            dates
            or list(filter(survey.holds_weeks, named))
            or self._dates_in_digits(numbers, named)
        )
        if not dates and (parts := self._calendar_parts()):
            return parts
        found = [column for column in dates if column in named] or dates or named
        found = [column for column in found if not self._is_counter(column)] or found
        if len(found) > 1:
            raise ValueError(f"{self._labels(found)} may each be the time: choose with --time")
        if found and not dates and words.names_date(self._names[found[0]]):
            self._refuse_days_without_years(found[0])
        if found:
            return found + (self._times_of_day(numbers)[:1] if dates else [])
        if len(numbers) + len(self._values) < 2 or not numbers:
            return []
        first = next(filter(self._is_index, numbers), numbers[0])
        labels = range(min(numbers[0], first))
        if all(map(survey.repeats, labels)) and survey.counts_up(first, again=bool(labels)):
            return [first]
        raise ValueError(
            f"none of {self._labels(self._free)} is clearly the time: name it with --time, or pass "
            "--time none if the rows are evenly spaced, or --across if each row is a series"
        )

    def _calendar_parts(self) -> list[int]:
        """The columns of the year, of the month, quarter or week, and perhaps of the day."""
        year, day, week = (
            self._called(words.YEAR),
            self._called(words.DAY),
            self._named(words.names_week),
        )
        month = self._called(words.MONTH) or self._called(words.QUARTER)
        # Beside a month, there may be the week of that month.
        if week and not (month and (day or len(self._survey.texts(week[0])) <= 6)):
            month = week
        return year + month + day[:1] if len(year) == len(month) == 1 else []

    def _times_of_day(self, numbers: list[int]) -> list[int]:
        """A spreadsheet's hours and minutes may be these, or else readings."""
        hours = [
            c for c in numbers if c in self._durations and len(numbers) + len(self._values) > 1
        ]
        timely = [c for c in hours if words.names_time(self._names[c]) or self._survey.repeats(c)]
        return self._of(Kind.CLOCK) + timely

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
        able = [c for c in self._free if not survey.is_blank(c) and self._kinds[c] != Kind.CLOCK]
        able = [c for c in able if c not in self._durations]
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

        constant = dict.fromkeys(filter(survey.is_constant, texts + numbers))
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
        numbers = self._of(Kind.NUMBER)
        values = [column for column in numbers if not self._is_index(column)] or numbers
        if not (ids or self._drivers) and (values or not self._survey.is_whole):
            values = sorted(values + self._unread_series(times))
        values = [c for c in values if not words.names_time(self._names[c])] or values
        if not values:
            blank = not self._of(Kind.TEXT) or (self._of(Kind.EMPTY) and times)
            raise (NoReadings if blank else ValueError)(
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

    def _unread_series(self, times: list[int]) -> list[int]:
        """Blank columns, which fail by name unless their readings begin further down."""
        blank = self._of(Kind.EMPTY)
        if not self._has_header:
            return [] if self._survey.is_whole else blank
        blank = [c for c in blank if self._names[c] and not words.names_remark(self._names[c])]
        return [c for c in blank if not times or c > times[0] or not words.names_id(self._names[c])]

    def _check_names(self, values: list[int]) -> None:
        seen = {""}
        for column in values:
            if self._names[column] in seen:
                raise ValueError(
                    f"column {column + 1} holds a series, but has no name of its own: correct the "
                    "header, or choose the columns with --value"
                )
            seen.add(self._names[column])
