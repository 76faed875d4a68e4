"""Finds the calendar that each schedule of dates follows."""

from typing import NamedTuple

import numpy as np

from greyfast.data.time import calendars
from greyfast.data.time.calendars import CALENDARS, MONTH_END, Calendar
from greyfast.data.time.frequency import Frequency
from greyfast.data.time.ticks import TimeType
from greyfast.panel import Bools, Floats, Ints, Panel, runs

NO_CALENDAR = -1  # numbers, and dates at different times of day, count in ticks


class Calendars(NamedTuple):
    """For each schedule, an index into CALENDARS and what places it on that calendar."""

    kind: Ints
    anchor: Ints
    time_of_day: Ints
    origin: Ints  # the number of its first entry

    @staticmethod
    def none(count: int) -> "Calendars":
        return Calendars(np.full(count, NO_CALENDAR), *np.zeros((3, count), np.int64))


def infer(
    schedules: Panel, time_type: TimeType, freq: Frequency | None, numbers: Floats, step: Floats
) -> Calendars:
    """For schedules on a calendar, also fills in `numbers`, and `step` where that settles it."""
    found = Calendars.none(schedules.row_count)
    days, time_of_day = time_type.split(schedules.values)
    dates = schedules.like(days)
    undecided = np.ones(schedules.row_count, bool)
    if time_of_day.any():
        found.time_of_day[:] = schedules.reduce(np.minimum, time_of_day)
        usual = dates.spread(found.time_of_day)
        punctual = time_of_day == usual
        if time_type.zone:  # the clocks may have skipped the usual time
            late = ~punctual
            punctual[late] = time_type.join(days[late], usual[late]) == schedules.values[late]
        undecided = schedules.reduce(np.logical_and, punctual)

    starts, lengths = dates.bounds[:-1], dates.lengths
    for calendar in _candidates(freq, time_type):
        rows = np.flatnonzero(undecided & (lengths > calendar.monthly))
        if rows.size and calendar is not calendars.DAYS:
            rows = _worth_trying(calendar, dates, rows)
        if rows.size == 0:
            continue
        chosen = dates if rows.size == dates.row_count else dates.take(rows)
        follows, anchor, entries = _follow(calendar, chosen)
        if calendar is calendars.BUSINESS_DAYS and (freq is None or freq.calendar != calendar):
            # Readings that merely avoid weekends are not a business-day series.
            skip_weekend = entries.last - entries.first < chosen.last - chosen.first
            single_steps = entries.reduce(np.add, _gaps(entries) == 1)
            follows &= skip_weekend & (2 * single_steps >= chosen.lengths - 1)
        if calendar.monthly:
            step[rows[follows]] = entries.reduce(np.gcd, _gaps(entries))[follows]

        rows = rows[follows]
        found.kind[rows] = CALENDARS.index(calendar)
        found.anchor[rows], found.origin[rows] = anchor[follows], entries.first[follows]
        if rows.size == schedules.row_count:
            numbers[:] = entries.values
        else:
            numbers[runs(starts[rows], lengths[rows])] = entries.values[entries.spread(follows)]
        undecided[rows] = False
    return found


def _worth_trying(calendar: Calendar, dates: Panel, rows: Ints) -> Ints:
    """A look at the first few dates spares most calendars a pass over the rest."""
    starts, lengths = dates.bounds[rows], dates.lengths[rows]
    anchor: Ints = np.full(rows.size, MONTH_END)
    if calendar is calendars.MONTHS:
        second = dates.values[starts + 1]
        anchor = np.minimum(*map(calendars.day_of_month, (dates.values[starts], second)))
    for k in range(2 if calendar.monthly else 8):
        day = dates.values[starts + np.minimum(k, lengths - 1)]
        fits = np.flatnonzero(calendar.day(calendar.number(day), anchor) == day)
        if (
            fits.size == 0 or dates.row_count < 100
        ):  # a pass over a few rows costs less than looking
            return rows[fits]
        rows, starts, lengths, anchor = rows[fits], starts[fits], lengths[fits], anchor[fits]
    return rows


def _gaps(entries: Panel) -> Ints:
    gaps: Ints = np.diff(entries.values, prepend=0)
    gaps[entries.bounds[:-1]] = 0
    return gaps


def _candidates(freq: Frequency | None, time_type: TimeType) -> list[Calendar]:
    """A few dates can lie on several calendars, and then `freq` says which is meant."""
    wanted = freq.calendar if freq else None
    if freq and wanted == calendars.DAYS and freq.step == 1:
        return [calendar for calendar in CALENDARS if calendar != calendars.BUSINESS_DAYS]
    if (
        freq and wanted is None and freq.step % time_type.per_day == 0
    ):  # "24h" ignores the wall clock
        return []
    if wanted == calendars.DAYS:
        return list(CALENDARS)
    return sorted(CALENDARS, key=lambda calendar: calendar != wanted)


def _follow(calendar: Calendar, dates: Panel) -> tuple[Bools, Ints, Panel]:
    """Whether each row of days lies on the calendar, its anchor, and its days' numbers."""
    entries = dates.like(calendar.number(dates.values))
    anchor = np.full(dates.row_count, MONTH_END)
    if calendar is calendars.DAYS or dates.row_count == 0:
        return np.ones(dates.row_count, bool), anchor, entries
    if calendar is calendars.MONTHS:
        anchor = dates.reduce(np.minimum, calendars.day_of_month(dates.values))
    on_calendar = calendar.day(entries.values, dates.spread(anchor)) == dates.values
    return dates.reduce(np.logical_and, on_calendar), anchor, entries
