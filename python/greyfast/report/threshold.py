"""Which side of a threshold is the dangerous one, and when a path of values gets there."""

from typing import Any, NamedTuple

import numpy as np

from greyfast.data.time.ticks import TimeType, elapsed, is_missing, no_time
from greyfast.limits import check_number
from greyfast.panel import Array, Bools, Floats, Ints, Panel, offsets_of

_MATERIAL = 0.01  # of the readings' size: levels above a datum move by far less


class Limits(NamedTuple):
    """A value at or past either one has crossed. None leaves that side open."""

    low: float | None = None
    high: float | None = None

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self
        return -np.inf if low is None else low, np.inf if high is None else high

    def margin(self, values: Floats) -> Floats:
        """How far each value is from the nearer limit; negative once it is past."""
        low, high = self.bounds
        margin: Floats = np.minimum(values - low, high - values)
        return margin


def read_threshold(threshold: Any) -> Limits | float:
    """A single number still has to be given its side."""
    if threshold is None:
        return Limits()
    if not isinstance(threshold, tuple | list):
        return check_number("threshold", threshold, -1e308, 1e308)
    sides = [None if x is None else check_number("threshold", x, -1e308, 1e308) for x in threshold]
    if len(sides) != 2 or not Limits(*sides).bounds[0] < Limits(*sides).bounds[1]:
        raise ValueError(
            f"threshold must be a number, or (low, high) with low below high, not {threshold!r}"
        )
    return Limits(*sides)


def guard(threshold: float, first: Floats, last: Floats) -> Limits:
    """Chooses one side for the whole table, from where its series typically start and end."""
    read = np.isfinite(last)
    start, end, move = (
        float(np.median(each[read])) if read.any() else 0.0 for each in (first, last, last - first)
    )
    receding = move * threshold > 0 and abs(move) > _MATERIAL * abs(start)
    if receding and start / threshold >= 1:  # it was passed before the record began
        upper = threshold > 0
    else:
        upper = move >= 0 if start == threshold else start < threshold
    if not upper:
        return Limits(low=threshold)
    # Where settlement is recorded as negative, a limit of 30 must not pass -35 as safe.
    return Limits(-threshold if threshold > 0 > max(end, move) else None, threshold)


class Crossings(NamedTuple):
    """When each series reaches a limit, and which."""

    ticks: Array  # missing where a series does not cross
    limit: Floats  # the one that it crosses

    @property
    def found(self) -> Bools:
        return ~is_missing(self.ticks)

    def only(self, kept: Bools) -> "Crossings":
        ticks, limit = self
        return Crossings(np.where(kept, ticks, no_time(ticks)), np.where(kept, limit, np.nan))

    def otherwise(self, other: "Crossings") -> "Crossings":
        return Crossings._make(
            np.where(self.found, *pair) for pair in zip(self, other, strict=True)
        )


def _first_marked(marked: Bools, bounds: Ints) -> tuple[Ints, Ints]:
    """The series that have a marked value, and the index of the first in each."""
    before = offsets_of(marked)[bounds]
    rows = np.flatnonzero(np.diff(before))
    return rows, np.flatnonzero(marked)[before[rows]]


def cross(path: Panel, ticks: Array, limits: Limits, rounding: "Rounding") -> Crossings:
    """When each series first reaches a limit, going in straight lines from value to value."""
    low, high = limits.bounds
    rows, after = _first_marked(limits.margin(path.values) <= 0, path.bounds)
    before = np.maximum(after - 1, path.bounds[rows])
    start, end = path.values[before], path.values[after]
    limit = np.where(end >= high, high, low)
    share = np.nan_to_num((limit - start) / (end - start), nan=1, posinf=1, neginf=1)

    never = np.full(path.row_count, no_time(ticks), ticks.dtype)
    found = Crossings(never, np.full(path.row_count, np.nan))
    found.limit[rows] = limit
    found.ticks[rows] = rounding.between(ticks[before], ticks[after], share)
    return found


class Rounding(NamedTuple):
    """Makes up times that are no finer than the readings' own."""

    time_type: TimeType
    whole_days: bool

    @staticmethod
    def of(time_type: TimeType, ticks: Array) -> "Rounding":
        whole_days = time_type.holds == "dates" and not time_type.split(ticks)[1].any()
        return Rounding(time_type, whole_days)

    def between(self, start: Array, end: Array, share: Floats) -> Array:
        """The first such time that is at least `share` of the way from `start` to `end`."""
        later = share * elapsed(end, start)
        if not self.time_type.whole:
            exact: Array = start + later
            return exact
        grain = max(1, self.time_type.per_day // 86_400)  # a second, or a step of whole numbers
        ticks = start + np.ceil(later / grain - 1e-6).astype(np.int64) * grain
        if self.whole_days:
            days, time_of_day = self.time_type.split(ticks)
            ticks = self.time_type.join(days + (time_of_day > 0), 0 * days)
        rounded: Array = np.minimum(ticks, end)
        return rounded
