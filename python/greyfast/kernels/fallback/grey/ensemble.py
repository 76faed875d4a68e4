"""AutoGrey; the twin of cpp/grey/ensemble.hpp."""

import math
from typing import NamedTuple

import numpy as np

from greyfast.kernels.fallback.grey.members import (
    FACTS,
    FINAL_VALUE,
    MEMBERS,
    PERIOD,
    SMOOTHED,
    SMOOTHED_DRIFT,
    STATE,
    follow,
    forecast,
)
from greyfast.kernels.fallback.runtime import BEGIN, END, Task, helper, kernel, longest, row
from greyfast.kernels.fallback.series import season
from greyfast.kernels.fallback.series.screen import (
    all_finite,
    extent_of,
    power_of_two,
    within_range,
)
from greyfast.panel import Codes, Floats, Ints, Panel
from greyfast.status import Code


class Scratch(NamedTuple):
    x: Floats
    adjusted: Floats
    coarse: Floats
    seen: Floats
    state: Floats
    pattern: Floats
    facts: Floats
    found: Floats


@helper
def _blend_coarser(
    task: Task, n: int, period: int, reach: float, work: Scratch, ahead: Floats
) -> None:
    facts, found = work.facts, work.found
    say, total = min(2 * (facts[SMOOTHED] + facts[SMOOTHED_DRIFT]), 1), 1.0
    for parts in 4, 2, 1:
        span = period // parts
        if span < 2 or n // span < 4:
            continue
        count = n // span
        means, path = work.coarse[:count], work.coarse[count : count + ahead.size // span + 2]
        means[:] = 0
        for t in range(count * span):
            means[t // span] += work.adjusted[n - count * span + t] / span
        follow(task, means, count, work.seen, work.state, found)
        forecast(work.state, found, reach, path)
        total += say
        for k in range(ahead.size):
            at = (2 * k + 1 - span) / (2 * span)
            i = int(max(at, 0))
            ahead[k] += say / total * (path[i] + (at - i) * (path[i + 1] - path[i]) - ahead[k])
        for j in range(MEMBERS):
            facts[j] += say / total * (found[j] - facts[j])


@helper
def _run_seasonal(
    task: Task, x: Floats, period: int, watched: int, reach: float, work: Scratch, ahead: Floats
) -> float:
    """Returns by how much the pattern flatters the errors within the sample."""
    n, pattern, adjusted = x.size, work.pattern[:, :period], work.adjusted[: x.size]
    low, high = extent_of(x)
    plain_error = follow(task, x, n, work.seen, work.state, work.facts)
    strength, leverage = season.find(x, low, high, work.coarse, pattern)
    for _ in range(2):
        season.remove(pattern, x, adjusted)
        if not plain_error < follow(task, adjusted, watched, work.seen, work.state, work.facts):
            break
        strength, pattern[season.FACTOR], pattern[season.SHIFT] = 0.0, 1, 0
    forecast(work.state, work.facts, reach, ahead)
    _blend_coarser(task, n, period, reach, work, ahead)
    season.restore(pattern, ahead, n)
    for back in 1, 2:
        season.restore(pattern, work.seen[back - 1, watched + back : n], watched + back)
    work.facts[PERIOD] = period if strength > 0 else 1
    return math.sqrt((1 + strength * leverage) / (1 - strength * leverage))


@helper
def _run_each(
    task: Task,
    series: Panel,
    periods: Ints,
    forecasts: Floats,
    facts: Floats,
    misses: Floats,
    fitted: Panel,
    status: Codes,
    work: Scratch,
) -> None:
    origins, seen = misses.shape[1] // 2, work.seen
    for i in range(task[BEGIN], task[END]):
        given, ahead = row(series, i), forecasts[i]
        n, x = given.size, work.x[: given.size]
        status[i] = Code.TOO_SHORT if n == 0 else Code.OK if all_finite(given) else Code.NOT_FINITE
        if status[i]:
            ahead[:] = math.nan
            continue
        low, high = extent_of(given)
        unit = power_of_two(max(-low, high))
        size, flattery = max(-low, high) / unit, 1.0
        for t in range(n):
            x[t] = given[t] * (1 / unit)

        watched = 0 if fitted.row_count else max(n - 1 - origins, 0)
        period = periods[i if periods.size > 1 else 0]
        if 1 < period <= n // 2:
            flattery = _run_seasonal(task, x, period, watched, 10 * size, work, ahead)
        else:
            follow(task, x, watched, seen, work.state, work.facts)
            forecast(work.state, work.facts, 10 * size, ahead)
            work.facts[PERIOD] = 1
        slope = abs(x[-1] - x[0]) / max(n - 1, 1)
        for k in range(ahead.size):
            bound = max(size + (k + 1) * slope, 10 * size)
            held = min(max(ahead[k], -bound if low < 0 else 0), bound if high > 0 else 0)
            ahead[k] = within_range(held * unit)

        work.facts[FINAL_VALUE] *= unit
        for j in range(facts.shape[1]):
            facts[i, j] = work.facts[j]
        for o in range(origins):
            for back in 0, 1:
                t = n - 1 - o + back
                known = back < t < n
                misses[i, 2 * o + back] = (
                    (x[t] - seen[back, t]) * (unit * flattery) if known else math.nan
                )
        if fitted.row_count:
            values = row(fitted, i)
            for t in range(n):
                values[t] = within_range(seen[0, t] * unit) if t else math.nan


@kernel
def ensemble(
    task: Task,
    series: Panel,
    periods: Ints,
    forecasts: Floats,
    facts: Floats,
    misses: Floats,
    fitted: Panel,
    status: Codes,
) -> None:
    n = longest(task, series)
    work = Scratch(
        np.empty(n),
        np.empty(n),
        np.empty(n + forecasts.shape[1] + 2),
        np.empty((2, n + 2)),
        np.empty((STATE, MEMBERS)),
        np.empty((season.PATTERN, n // 2)),
        np.empty(FACTS),
        np.empty(FACTS),
    )
    _run_each(task, series, periods, forecasts, facts, misses, fitted, status, work)
