"""Maps between the times of readings and positions, which count steps from a series' first time."""

from collections.abc import Iterator

import numpy as np

from greyfast.data.time import calendars
from greyfast.data.time.calendars import CALENDARS, MONTH_END, Calendar
from greyfast.data.time.frequency import Frequency
from greyfast.data.time.inference import NO_CALENDAR, Calendars, infer
from greyfast.data.time.ticks import TimeType, elapsed, is_missing, no_time
from greyfast.kernels import series as kernels
from greyfast.kernels.series import Clock, Spacing
from greyfast.limits import MAX_SEASON
from greyfast.panel import Array, Bools, Floats, Ints, Panel

_MONTHLY = np.array([calendar.monthly for calendar in CALENDARS] + [False])  # by kind
_CYCLES = np.array([calendar.cycle for calendar in CALENDARS] + [0])


class Timeline:
    """All attributes but `clock.schedule` have one entry per distinct schedule, not per series."""

    def __init__(
        self, schedule: Ints, schedules: Panel, time_type: TimeType, freq: Frequency | None
    ) -> None:
        self.time_type, self.freq, self.ticks = time_type, freq, schedules
        self._timeless = is_missing(schedules.first)
        if self._timeless.any():
            schedules = schedules.like(np.where(is_missing(schedules.values), 0, schedules.values))
        self._first, self._last = schedules.first, schedules.last
        self._step = np.zeros(schedules.row_count)  # in entries of the calendar, or in ticks
        numbers = np.empty(schedules.values.size)
        self._on = Calendars.none(schedules.row_count)
        if time_type.holds == "dates":
            self._on = infer(schedules, time_type, freq, numbers, self._step)
        if (plain := self._on.kind == NO_CALENDAR).any():
            ticks = _since_first(schedules)
            numbers = ticks if plain.all() else np.where(schedules.spread(plain), ticks, numbers)

        positions = schedules.like(numbers)
        self.clock = Clock(schedule, positions, kernels.measure_steps(positions, self._step))
        self.overflows: Bools = np.isinf(self._step)  # the times span more than a float holds
        self._step[self._step == 0] = 1  # a lone time shows no interval
        self.end: Floats = positions.last
        self._regular = self.clock.spacing != Spacing.UNEVEN

        # `own_steps`: the times after the last are at positions end + 1, end + 2 and so on.
        self.own_steps: Bools = self._regular | (not time_type.whole)
        if (
            time_type.whole and not time_type.zone
        ):  # rounding to a tick is nothing beside a long step
            self.own_steps |= self._tick_step() > 1e11
        self.contradicted: Bools = np.zeros(schedules.row_count, bool)
        if freq:
            self._compare(freq, schedules.lengths)

    @property
    def step_duration(self) -> Floats:
        """The mean length of a step, in the unit of the times, or in days for dates."""
        return self._tick_step() / self.time_type.per_day

    def seasons(self) -> Ints:
        """The steps in a year, or for daily readings in a week, or for finer ones in a day."""
        kind, step = self._on.kind, self._step
        if self.time_type.holds != "dates":
            return np.ones(step.size, np.int64)
        cycle = np.where(kind == NO_CALENDAR, self.time_type.per_day, _CYCLES[kind])
        cycle[(kind == CALENDARS.index(calendars.DAYS)) & (step % 7 == 0)] = 52 * 7
        whole = self._regular & (cycle % step == 0) & (cycle <= MAX_SEASON * step)
        return np.where(whole, cycle // step, 1).astype(np.int64)

    def _compare(self, freq: Frequency, lengths: Ints) -> None:
        on = self._on
        kind = CALENDARS.index(freq.calendar) if freq.calendar else NO_CALENDAR
        aligned = (on.kind == kind) & (on.origin % freq.period == freq.phase)
        if freq.anchor:
            aligned &= on.anchor == freq.anchor
        self.own_steps = aligned & self._regular & (np.abs(self._step / freq.step - 1) < 1e-6)
        # Two times, or a few on some grid of days, are too little to call a regular calendar. With
        # gaps, the readings may also be a coarser sample of what freq says.
        even = self.clock.spacing == Spacing.EVEN
        gappy = _MONTHLY[on.kind] | (self._regular & (lengths >= 0.8 * (self.end + 1)))
        multiple = self._step / freq.step
        coarser = aligned & (np.abs(multiple - np.rint(multiple)) < 1e-6 * multiple)
        self.contradicted = (lengths > 2) & ~self.own_steps & (even | (gappy & ~coarser))

    def describe(self, schedule: int) -> str:
        """The schedule's calendar in words."""
        kind, anchor = self._on.kind[schedule], int(self._on.anchor[schedule])
        step = self._step[schedule]
        if kind == NO_CALENDAR:
            unit = f" {self.time_type.unit}" if self.time_type.unit else ""
            return f"evenly spaced, {step:g}{unit} apart"
        if CALENDARS[kind] is not calendars.MONTHS:
            return f"on {CALENDARS[kind].name}, {step:g} apart"
        days = {1: "month starts (MS)", MONTH_END: "month ends (ME)"}
        return f"on {days.get(anchor, f'day {anchor} of the month')}, {step:g} month(s) apart"

    def _by_calendar(self, kinds: Ints) -> Iterator[tuple[Calendar, Ints]]:
        for kind, calendar in enumerate(CALENDARS):
            if (rows := np.flatnonzero(kinds == kind)).size:
                yield calendar, rows

    def following(self, h: int) -> Array:
        """The ticks of the `h` times that continue each schedule; missing if out of range."""
        ahead = np.arange(1, h + 1)
        ticks = self._following_by(self.freq, ahead) if self.freq else self._continued(ahead)
        ticks[self._timeless] = no_time(ticks)
        return ticks

    def _continued(self, ahead: Ints) -> Array:
        on = self._on
        counted = self._regular & (on.kind != NO_CALENDAR)
        ticks = self._after(np.where(counted, 0, self._tick_step())[:, None] * ahead)
        for calendar, rows in self._by_calendar(np.where(counted, on.kind, NO_CALENDAR)):
            steps = np.rint(self._step[rows, None] * (self.end[rows, None] + ahead))
            days = calendar.day(on.origin[rows, None] + steps.astype(int), on.anchor[rows, None])
            ticks[rows] = self.time_type.join(days, on.time_of_day[rows, None])
        return ticks

    def _tick_step(self) -> Floats:
        span = elapsed(self._last, self._first)
        return np.divide(span, self.end, out=np.ones_like(span), where=self.end > 0)

    def _after(self, later: Array) -> Array:
        ticks: Floats = self._last[:, None] + later
        if not self.time_type.whole:
            return ticks
        # Unsigned, because a long span can pass the range of int64 though its end does not.
        spans = np.rint(np.minimum(later, 1.8e19)).astype(np.uint64)
        return self.time_type.if_in_range(
            (self._last[:, None].view(np.uint64) + spans).view(np.int64), ticks
        )

    def _following_by(self, freq: Frequency, ahead: Ints) -> Array:
        if freq.calendar is None:
            return self._after(float(freq.step) * ahead[None])
        days, time_of_day = self.time_type.split(self._last)
        anchor = np.full_like(days, freq.anchor)
        if freq.calendar == calendars.MONTHS and not freq.anchor:
            known = self._on.kind == CALENDARS.index(calendars.MONTHS)
            anchor = np.where(known, self._on.anchor, calendars.day_of_month(days))
        latest = freq.calendar.latest(days, anchor)
        latest -= (latest - freq.phase) % freq.period
        days = freq.calendar.day(latest[:, None] + int(freq.step) * ahead, anchor[:, None])
        return self.time_type.join(days, time_of_day[:, None])

    def locate(self, schedules: Ints, ticks: Array) -> Floats:
        """The positions of a row of ticks on each of these schedules."""
        on, lost = self._on, is_missing(ticks)
        if lost.any():
            ticks = np.where(lost, self._first[schedules, None], ticks)
        counts = elapsed(ticks, self._first[schedules, None])
        for calendar, rows in self._by_calendar(on.kind[schedules]):
            if calendar is calendars.DAYS and not self.time_type.zone:  # every day is as long
                counts[rows] /= self.time_type.per_day
                continue
            own = schedules[rows, None]
            days, time_of_day = self.time_type.split(ticks[rows])
            early = time_of_day < on.time_of_day[own]
            days, anchor = days - early, on.anchor[own]
            share = (time_of_day - on.time_of_day[own]) / self.time_type.per_day + early
            entry = calendar.latest(days, anchor)
            start, end = calendar.day(entry, anchor), calendar.day(entry + 1, anchor)
            counts[rows] = entry - on.origin[own] + (days - start + share) / (end - start)
        counts[lost] = np.inf
        return counts / self._step[schedules, None]


def _since_first(schedules: Panel) -> Floats:
    """What `elapsed` would give, in fewer passes, since no tick comes before its row's first."""
    ticks = schedules.values
    if ticks.dtype.kind == "f":
        return ticks.copy()  # measure_steps takes off the first itself
    since: Floats = (ticks - schedules.spread(schedules.first)).view(np.uint64).astype(np.float64)
    return since
