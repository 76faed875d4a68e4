"""Ranks the series of a report by how they stand to its limits."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from greyfast.limits import MAX_HORIZON
from greyfast.panel import Array, Floats, Ints, Panel
from greyfast.report.figures import Figures, Paths
from greyfast.report.threshold import Crossings, Limits, Rounding, cross
from greyfast.status import Code

_FEWEST_STEPS = 240  # for which a forecast is continued in search of a crossing


class Risk(IntEnum):
    """The gravest first."""

    CROSSED = 0
    EXPECTED = 1
    EARLIER = 2
    POSSIBLE = 3
    LATER = 4
    CLEAR = 5
    UNKNOWN = 6


class Risks(NamedTuple):
    """How each series stands to the limits."""

    grade: Ints
    crossing: Crossings
    earliest: Array  # when the band reaches a limit
    searched_until: Array
    keys: tuple[Array, ...]  # for np.lexsort: by grade, then by date, then by margin


def search_steps(h: int) -> int:
    return min(max(_FEWEST_STEPS, 4 * h), MAX_HORIZON)


@np.errstate(all="ignore")
def assess(figures: Figures, limits: Limits) -> Risks:
    rounding = Rounding.of(figures.time_type, figures.past.ticks)

    def crossing_of(paths: Paths) -> Crossings:
        return cross(paths.values, paths.ticks, limits, rounding)

    forecast = _onward(figures, *_continued(figures, limits))
    nearer = np.where(limits.margin(figures.lo) < limits.margin(figures.hi), figures.lo, figures.hi)
    past, ahead = crossing_of(figures.past), crossing_of(forecast)
    band = crossing_of(_onward(figures, nearer, figures.ticks))

    margin, values = limits.margin(figures.last), figures.result.values
    crossed, lost = margin <= 0, np.isnan(values[:, 0])
    expected = ahead.found & (ahead.ticks <= figures.ticks[:, -1])
    doubted = figures.result.outcome.codes == Code.DOUBTFUL  # it is never declared clear
    grade = np.select(
        [crossed, expected, past.found, band.found, ahead.found, ~(lost | doubted)],
        list(Risk)[:-1],
        Risk.UNKNOWN,
    )
    seen = (grade == Risk.CROSSED) | (grade == Risk.EARLIER)
    crossing = past.only(seen).otherwise(ahead)
    earliest = band.only(~(expected & (ahead.ticks < band.ticks))).otherwise(ahead.only(expected))

    soonest = np.where(grade == Risk.POSSIBLE, band.ticks, ahead.ticks)
    dated = np.isin(grade, (Risk.EXPECTED, Risk.POSSIBLE, Risk.LATER))
    least = np.where(grade == Risk.CLEAR, np.minimum(margin, limits.margin(values).min(1)), margin)
    keys = least, np.where(dated, soonest, 0), grade
    return Risks(grade, crossing, earliest.only(~crossed).ticks, forecast.ends[2], keys)


def _continued(figures: Figures, limits: Limits) -> tuple[Floats, Array]:
    """The forecast far past the horizon, up to where it breaks down."""
    values, ticks = figures.further(search_steps(figures.horizon.h))
    values[np.logical_or.accumulate(~np.isfinite(values), axis=1)] = np.nan
    # In the long run an ensemble's slightest member creeps past the value where it levels off.
    creeps = (limits.margin(figures.final_value) > 0) & (limits.margin(values[:, -1]) <= 0)
    values[creeps[:, None] & (ticks > figures.ticks[:, -1:])] = np.nan
    if figures.horizon.at is None:
        return values, ticks
    values, ticks = np.hstack([values, figures.result.values]), np.hstack([ticks, figures.ticks])
    order = np.argsort(ticks, axis=1, kind="stable")
    return np.take_along_axis(values, order, 1), np.take_along_axis(ticks, order, 1)


def _onward(figures: Figures, values: Floats, ticks: Array) -> Paths:
    """Each series' last reading, and then those of its values that come later."""
    later = np.where(ticks > figures.last_time[:, None], values, np.nan)
    joined = Panel.from_matrix(np.column_stack([figures.last, later]))
    return Paths.of(joined, np.column_stack([figures.last_time, ticks]).ravel())
