"""Finds the columns of the ids, the times and the readings, or asks where that is not clear."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from greyfast.files import words
from greyfast.files.cells import Kind, kind_of, usual_kind
from greyfast.files.dates import Dates
from greyfast.files.days import are_dates_in_digits
from greyfast.files.header import times_in_names
from greyfast.files.options import NONE, Choice, Options, listed
from greyfast.files.source import ROW, Source

_GLANCE = 40  # cells that tell a column's kind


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
    survey = _Survey(source, options)
    timeline = {} if options.time else times_in_names(source.names)
    # Beside a column of dates, names such as 101 and 102 are those of series.
    if options.across or (timeline and (_are_dates(timeline) or not survey.has_time_column())):
        return survey.across(timeline)
    return survey.down()


def _are_dates(timeline: dict[int, str]) -> bool:
    cells = list(timeline.values())
    return all(kind_of(cell) == Kind.DATE for cell in cells) or are_dates_in_digits(cells)


class _Survey:
    """The first rows of a table, and the columns that have no role yet."""

    def __init__(self, source: Source, options: Options) -> None:
        self._source, self._names, self._options = source, source.names, options
        self._cells, share = source.sample()
        self._whole = share == 1
        if self._cells.is_empty():
            raise ValueError("the file has no rows of data")
        self._free = list(range(len(self._names)))
        self._ids, self._times, self._values, self._drivers = (
            self._take(f"--{role}", getattr(options, role))
            for role in ("id", "time", "value", "driver")
        )

    def across(self, timeline: dict[int, str]) -> Layout:
        if self._drivers or self._times:
            raise ValueError("--driver and --time need a table whose times run down a column")
        values = self._values or [column for column in timeline if column in self._free]
        if timeline and not timeline.keys() >= set(values):
            raise ValueError(f"--value must be among the times: {self._labels(list(timeline))}")
        values = self._claim(values or self._of(Kind.NUMBER, Kind.EMPTY))
        if not values:
            raise ValueError("no column holds numbers")
        if timeline and not self._values and (strays := self._strays(values)):
            raise ValueError(
                f"{self._labels(strays)} stands among the times but is not one: correct its "
                "heading, or choose the columns with --value"
            )
        ids = self._ids if self._options.id else self._claim(self._row_id(values[0]))
        times = [timeline.get(column, str(i)) for i, column in enumerate(values, 1)]
        dated = bool(timeline) and (_are_dates(timeline) or bool(self._options.date_format))
        return Layout(ids, [], values, [], times, dated, self._unused())

    def down(self) -> Layout:
        times = self._times if self._options.time else self._claim(self._find_times())
        self._claim([column for column in self._free if self._is_counter(column)][:1], spare=1)
        ids = self._ids if self._options.id else self._claim(self._find_id(times))
        values = self._values or self._claim(self._find_values(ids, times))
        if len(values) > 1 and self._source.has_header:
            self._check_names(values)
        return Layout(ids, times, values, self._drivers, [], self._is_dated(times), self._unused())

    def has_time_column(self) -> bool:
        named = any(words.names_time(self._names[column]) for column in self._free)
        return named or bool(self._of(Kind.DATE))

    def _find_times(self) -> list[int]:
        dates = self._of(Kind.DATE) or [c for c in self._of(Kind.NUMBER) if self._in_digits(c)]
        named = [column for column in self._free if words.names_time(self._names[column])]
        if not dates and len(parts := words.calendar_parts(self._names)) > 1:
            return parts
        found = [column for column in dates if column in named] or dates or named
        if len(found) > 1:
            raise ValueError(f"{self._labels(found)} may each be the time: choose with --time")
        if found:
            return found + (self._of(Kind.CLOCK)[:1] if dates else [])
        numbers = self._of(Kind.NUMBER)
        if len(numbers) + len(self._values) < 2 or not numbers:
            return []
        if self._counts_up(numbers[0]):
            return numbers[:1]
        raise ValueError(
            f"none of {self._labels(self._free)} is clearly the time: name it with --time, or pass "
            "--time none if the rows are evenly spaced, or --across if each row is a series"
        )

    def _find_id(self, times: list[int]) -> list[int]:
        """An id repeats, and no time does within it."""
        spare = len(self._of(Kind.NUMBER)) > 1 or bool(self._values)  # a number can be the id
        able = [c for c in self._free if spare or self._kinds[c] != Kind.NUMBER]
        able = [c for c in able if self._column(c).null_count() < len(self._cells)]
        named = [c for c in able if words.names_id(self._names[c])]
        texts = [c for c in able if self._kinds[c] != Kind.NUMBER and self._is_filled(c)]
        if not times:
            return self._untimed_id(named or texts)
        if len(named) == 1 and self._kinds[named[0]] == Kind.TEXT and self._is_sole_text(named[0]):
            return named

        numbers = [c for c in able if c not in texts and self._is_filled(c)]
        if 5 * self._clashes(times) >= max(1, len(self._timed(times))):
            for group in (named, texts, numbers):
                if keys := self._keys(group, times):
                    return self._one_id(keys)
            if named or texts or len(self._of(Kind.NUMBER)) > 1:
                raise ValueError(
                    "the times repeat, but no one column tells the series apart: name one or more "
                    f"of {self._labels(self._free)} with --id, or pass --id none"
                )
            return []

        # The times hardly repeat: there is one series, or each is read on days of its own.
        if keys := [c for c in named if self._repeats(c)]:
            return self._one_id(keys)
        varied = [c for c in texts if self._repeats(c) and self._readings[str(c)].n_unique() > 1]
        grouped = [c for c in numbers if self._repeats(c) and self._is_grouped(c)]
        if (varied or grouped) and not self._in_order(times):
            if varied:
                return self._one_id(varied)
            varied = grouped
        if varied:
            raise ValueError(
                f"{self._labels(varied)} may tell series apart, or only describe the readings: "
                "name the id with --id, or pass --id none"
            )
        # A first column that never changes names the one series, or else all of a wide table.
        is_wide = self._source.has_header and spare and not self._values
        return [0] if 0 in texts and self._readings["0"].n_unique() == 1 and not is_wide else []

    def _keys(self, able: list[int], times: list[int]) -> list[int]:
        """The columns that tell apart the rows of one time. Readings do too, but seldom repeat."""
        keys = [c for c in able if 4 * self._clashes([c, *times]) <= self._clashes(times)]
        # In the first rows of a long file, an id may not have come round again.
        return [c for c in keys if self._repeats(c)] or [c for c in keys if self._may_be_label(c)]

    def _untimed_id(self, able: list[int]) -> list[int]:
        if able and not any(map(self._repeats, able)):
            raise ValueError(
                f"{self._labels(able[:1])} holds neither ids that repeat nor times that can be "
                "read: name the time with --time and its spelling with --date-format, or pass "
                "--id none if the rows are one evenly spaced series"
            )
        return self._one_id([column for column in able if self._repeats(column)])

    def _one_id(self, able: list[int]) -> list[int]:
        """Columns that group the rows alike, as a name and a code do, are as good as each other."""
        if len(able) > 1:
            groups = self._cells.select(map(str, able))
            alike = all(column.n_unique() == groups.n_unique() for column in groups)
            if not alike or self._kinds[able[0]] == Kind.NUMBER:
                raise ValueError(f"{self._labels(able)} may each be the id: choose with --id")
        return able[:1]

    def _row_id(self, first_value: int) -> list[int]:
        labels = [c for c in self._free if self._column(c).null_count() < len(self._cells)]
        named = [column for column in labels if words.names_id(self._names[column])]
        texts = [column for column in labels if self._kinds[column] == Kind.TEXT]
        before = [column for column in labels if column < first_value]
        rows = self._cells.filter(pl.col(str(first_value)).is_not_null())
        for column in sorted([*named, *texts] or before, key=self._is_counter):
            if column in before and rows[str(column)].is_unique().all():
                return [column]
        if before:
            raise ValueError(
                f"none of {self._labels(before)} names each row once: name one or more with --id"
            )
        return []

    def _strays(self, times: list[int]) -> list[int]:
        """Columns of numbers that lie among the times, or whose heading is as full of digits."""
        digits = [sum(map(str.isdigit, name)) for name in self._names]
        like = max(3, digits[times[0]] - 2)
        return [c for c in self._of(Kind.NUMBER) if times[0] < c < times[-1] or digits[c] >= like]

    def _find_values(self, ids: list[int], times: list[int]) -> list[int]:
        values = self._of(Kind.NUMBER)
        if not ids and not self._whole:  # a series may begin late
            values = self._of(Kind.NUMBER, Kind.EMPTY)
        if not values:
            raise ValueError(
                f"no column of readings holds numbers; the columns are "
                f"{self._labels(range(len(self._names)))}. See --separator, --skip and --value"
            )
        if len(values) == 1 or not (ids or self._drivers):
            return values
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

    def _is_dated(self, times: list[int]) -> bool:
        if not times or (len(times) == 1 and self._column(times[0]).dtype.is_temporal()):
            return False
        if self._options.date_format and self._options.date_format not in ("dmy", "mdy", "ymd"):
            return True
        return len(times) > 1 or self._kinds[times[0]] != Kind.NUMBER or self._in_digits(times[0])

    # What a column is like.

    def _column(self, column: int) -> pl.Series:
        return self._cells[str(column)]

    def _glance(self, column: int) -> list[str]:
        cells = self._column(column).drop_nulls()
        return cells.gather_every(len(cells) // _GLANCE + 1).cast(pl.String).to_list()

    @cached_property
    def _kinds(self) -> list[Kind]:
        return [self._kind(column) for column in range(len(self._names))]

    def _kind(self, column: int) -> Kind:
        dtype = self._column(column).dtype
        if dtype == pl.String:
            markers = listed(self._options.missing)
            return usual_kind(kind_of(cell) for cell in self._glance(column) if cell not in markers)
        if dtype.is_numeric():
            return Kind.NUMBER
        if dtype.is_temporal():
            return Kind.CLOCK if dtype == pl.Time else Kind.DATE
        return Kind.TEXT

    def _of(self, *kinds: Kind) -> list[int]:
        return [column for column in self._free if self._kinds[column] in kinds]

    def _in_digits(self, column: int) -> bool:
        cells = [cell for cell in self._glance(column) if kind_of(cell) == Kind.NUMBER]
        return bool(cells) and are_dates_in_digits(cells)

    def _integers(self, column: int) -> pl.Series:
        return self._column(column).cast(pl.String).cast(pl.Int64, strict=False)

    def _may_be_label(self, column: int) -> bool:
        if self._kinds[column] != Kind.NUMBER or words.names_id(self._names[column]):
            return True
        return not self._whole and not self._integers(column).has_nulls()

    def _is_sole_text(self, column: int) -> bool:
        return self._of(Kind.TEXT) == [column] and len(self._of(Kind.NUMBER)) == (not self._values)

    def _counts_up(self, column: int) -> bool:
        numbers = self._integers(column).drop_nulls()
        return 2 * len(numbers) > len(self._cells) and bool((numbers.diff() == 1).all())

    def _is_counter(self, column: int) -> bool:
        named = self._source.has_header and words.names_counter(self._names[column])
        return named and self._kinds[column] == Kind.NUMBER and self._counts_up(column)

    @cached_property
    def _readings(self) -> pl.DataFrame:
        """The distinct rows, without notes, which have no number."""
        numeric = [str(c) for c, kind in enumerate(self._kinds) if kind == Kind.NUMBER]
        flat = [name for name, dtype in self._cells.schema.items() if not dtype.is_nested()]
        rows = self._cells.select(flat).drop(ROW).unique(maintain_order=True)
        return rows.filter(pl.any_horizontal(pl.col(numeric).is_not_null())) if numeric else rows

    def _is_filled(self, column: int) -> bool:
        if str(column) not in self._readings:
            return False
        return self._readings[str(column)].null_count() <= max(1, len(self._readings) // 20)

    def _repeats(self, column: int) -> bool:
        cells = self._column(column).drop_nulls()
        return 3 * cells.n_unique() <= 2 * len(cells) or len(self._cells) == 1

    def _is_grouped(self, column: int) -> bool:
        cells = self._column(column).drop_nulls()
        return 1 < cells.n_unique() == len(cells.rle())

    def _timed(self, times: list[int]) -> pl.DataFrame:
        return self._readings.drop_nulls(list(map(str, times)))

    def _clashes(self, columns: list[int]) -> int:
        """How many rows repeat an earlier one in these columns."""
        keys = self._timed(columns[-1:]).select(map(str, columns))
        return len(keys) - keys.n_unique()

    def _in_order(self, times: list[int]) -> bool:
        cells = self._timed(times)[str(times[0])]
        if cells.dtype == pl.String and self._kinds[times[0]] == Kind.DATE:
            order = self._options.date_format
            cells = Dates(lambda: iter([self._column(times[0])]), order).read(cells)
        elif cells.dtype == pl.String:
            cells = cells.cast(pl.Float64, strict=False)
        cells = cells.drop_nulls()
        return cells.is_sorted() or cells.is_sorted(descending=True)

    # Giving out the columns.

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

    def _claim(self, columns: list[int], spare: int = 0) -> list[int]:
        """Takes the columns, unless that would leave fewer than `spare` that hold numbers."""
        if not spare or self._values or len(self._of(Kind.NUMBER)) >= len(columns) + spare:
            taken = set(columns)
            self._free = [column for column in self._free if column not in taken]
        return columns

    def _unused(self) -> list[int]:
        return [c for c in self._free if self._names[c] or self._kinds[c] != Kind.EMPTY]

    def _labels(self, columns: Sequence[int]) -> str:
        return few([self._source.label(column) for column in columns], 12)


def few(items: Sequence[str], most: int) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
