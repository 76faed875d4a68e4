"""Calendars that are matched exactly, with no tolerance and no closed times but weekends.

Fits saved in format 1 were fitted to these positions, so their rules must never change.
"""

import numpy as np

from greyfast.data.time import calendars
from greyfast.data.time.calendars import CALENDARS, Calendar
from greyfast.data.time.frequency import Frequency
from greyfast.data.time.inference import TICKS, Calendars
from greyfast.data.time.openings import Openings
from greyfast.data.time.ticks import TimeType, elapsed
from greyfast.kernels.series import Spacing
from greyfast.panel import Array, Bools, Codes, Floats, Panel


@np.errstate(all="ignore")
def match(schedules: Panel, time_type: TimeType, freq: Frequency | None) -> Calendars:
    count, spread = schedules.row_count, schedules.spread
    numbers = elapsed(schedules.values, spread(schedules.first))
    kind, anchor = np.full(count, TICKS), np.zeros(count, np.uint8)
    known, late = np.zeros((2, count))
    if time_type.holds == "dates":
        days, time_of_day = time_type.split(schedules.values)
        dates, usual = schedules.like(days), schedules.reduce(np.minimum, time_of_day)
        punctual = time_of_day == spread(usual)
        if time_type.zone:  # the clocks may have skipped the usual time
            punctual |= time_type.join(days, spread(usual)) == schedules.values
        undecided = schedules.reduce(np.logical_and, punctual)
        late[undecided] = (schedules.like(time_of_day).last - usual)[undecided]
        anchor[:] = dates.reduce(np.minimum, calendars.day_of_month(days))

        for calendar in _candidates(freq, time_type):
            entries = dates.like(calendar.number(days))
            on_it = calendar.day(entries.values, spread(anchor)) == days
            follows = undecided & (dates.lengths > calendar.monthly)
            follows &= dates.reduce(np.logical_and, on_it)
            if calendar is calendars.BUSINESS_DAYS and (freq is None or freq.calendar != calendar):
                skip_weekend = entries.last - entries.first < dates.last - dates.first
                follows &= skip_weekend & _mostly(entries, _gaps(entries) == 1)
            if calendar.monthly:
                known[follows] = entries.reduce(np.gcd, _gaps(entries))[follows]
            kind[follows], undecided[follows] = CALENDARS.index(calendar), False
            numbers = np.where(spread(follows), entries.values - spread(entries.first), numbers)

    positions, spacing, step = _measure(schedules.like(numbers), known)
    wall, in_days = kind != TICKS, kind == CALENDARS.index(calendars.DAYS)
    kind[in_days], step[in_days] = TICKS, step[in_days] * time_type.per_day
    none, always = np.zeros(count), Openings.always(count)
    return Calendars(
        positions, spacing, kind, anchor, anchor * 0, step, late, none, wall, none > 0, always
    )


def _candidates(freq: Frequency | None, time_type: TimeType) -> list[Calendar]:
    """A few dates can lie on several calendars, and then `freq` says which is meant."""
    wanted = freq.calendar if freq else None
    if freq and wanted == calendars.DAYS and freq.step == 1:
        return [calendar for calendar in CALENDARS if calendar != calendars.BUSINESS_DAYS]
    if freq and wanted is None and freq.step % time_type.per_day == 0:
        return []
    if wanted == calendars.DAYS:
        return list(CALENDARS)
    return sorted(CALENDARS, key=lambda calendar: calendar != wanted)


def _gaps(entries: Panel) -> Array:
    gaps: Array = np.diff(entries.values, prepend=0)
    gaps[entries.bounds[:-1]] = 0
    return gaps


def _mostly(entries: Panel, marked_gaps: Bools) -> Bools:
    most: Bools = 2 * entries.reduce(np.add, marked_gaps) >= entries.lengths - 1
    return most


def _measure(numbers: Panel, known: Floats) -> tuple[Panel, Codes, Floats]:
    """Positions on the grid of the smallest gap or of a `known` step, or else by the mean gap."""
    gaps, span, intervals = _gaps(numbers), numbers.last, numbers.lengths - 1
    gaps[numbers.bounds[:-1]] = np.inf
    step = np.where(known > 0, known, numbers.reduce(np.minimum, gaps))
    on_grid = span / step <= 32 * numbers.lengths
    step = span / np.rint(span / step)
    steps = numbers.values / numbers.spread(step)
    whole = numbers.reduce(np.logical_and, np.abs(steps - np.rint(steps)) <= 1e-6)
    on_grid &= (known > 0) | (whole & _mostly(numbers, gaps < 1.5 * numbers.spread(step)))
    on_grid |= intervals == 0

    step = np.where(intervals == 0, 1, np.where(on_grid, step, span / intervals))
    steps = numbers.values / numbers.spread(step)
    positions = numbers.like(np.where(numbers.spread(on_grid), np.rint(steps), steps))
    positions.values[numbers.bounds[1:][~on_grid] - 1] = intervals[~on_grid]
    spacing = np.where(positions.last == intervals, Spacing.EVEN, Spacing.GAPPY)
    return positions, np.where(on_grid, spacing, Spacing.UNEVEN).astype(np.uint8), step
