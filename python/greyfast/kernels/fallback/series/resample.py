"""Brings readings onto an even grid."""

import math

from greyfast.kernels.fallback.runtime import BEGIN, END, Task, helper, kernel, row, start_of
from greyfast.kernels.series import Clock, Sampling, Spacing
from greyfast.panel import Codes, Floats, Ints, Panel
from greyfast.status import Code


@helper
def _position(clock: Clock, i: int, k: int) -> float:
    if clock.schedule.size == 0:
        return float(k)
    return float(clock.positions.values[start_of(clock.positions, clock.schedule[i]) + k])


@helper
def _next(x: Floats, k: int) -> int:
    """The first reading after k that is not missing, or the size of x."""
    k += 1
    while k < x.size and math.isnan(x[k]):
        k += 1
    return k


@kernel
def survey(
    task: Task,
    series: Panel,
    clock: Clock,
    sampling: int,
    shortest: int,
    length: Ints,
    grid: Floats,
    extent: Floats,
    status: Codes,
) -> None:
    for i in range(task[BEGIN], task[END]):
        x = row(series, i)
        low, high, present, last = math.inf, -math.inf, 0, 0
        for k in range(x.size):
            if not math.isnan(x[k]):
                low, high, present, last = min(low, x[k]), max(high, x[k]), present + 1, k
        extent[i, 0], extent[i, 1] = low, high
        length[i], grid[i, 0], grid[i, 1] = 0, 0.0, 1.0
        if x.size >= shortest and (low == -math.inf or high == math.inf):
            status[i] = Code.INFINITE
            continue
        if present < shortest:
            status[i] = Code.TOO_SHORT
            continue

        status[i] = Code.OK
        grid[i, 0] = _position(clock, i, _next(x, -1))
        span = _position(clock, i, last) - grid[i, 0]
        on_grid = clock.schedule.size == 0 or clock.spacing[clock.schedule[i]] != Spacing.UNEVEN
        if on_grid and sampling == Sampling.INTERPOLATE:
            grid[i, 0] = math.ceil(grid[i, 0])  # a reading may lie between two points of the grid
            length[i] = math.floor(_position(clock, i, last)) - int(grid[i, 0]) + 1
            if length[i] < shortest:
                length[i], status[i] = 0, Code.TOO_SHORT
        else:
            length[i] = present
            if present > 1:
                grid[i, 1] = span / (present - 1)


@kernel
def resample(
    task: Task, series: Panel, clock: Clock, sampling: int, grid: Floats, out: Panel
) -> None:
    for i in range(task[BEGIN], task[END]):
        x, y = row(series, i), row(out, i)
        origin, stride = grid[i, 0], grid[i, 1]
        left = _next(x, -1)
        if sampling == Sampling.CORRECTION:
            now = left
            for k in range(y.size):
                late = (_position(clock, i, now) - origin) / stride - k
                y[k] = x[now] - late * (x[now] - x[left])
                left, now = now, _next(x, now)
            continue

        right = _next(x, left)
        for k in range(y.size):
            at = origin + k * stride
            slack = 1e-14 * abs(at)
            while right < x.size and _position(clock, i, right) <= at + slack:
                left, right = right, _next(x, right)
            past = at - _position(clock, i, left) if left < x.size else -1.0
            if abs(past) <= slack:
                y[k] = x[left]
            elif past > 0 and right < x.size:
                share = past / (_position(clock, i, right) - _position(clock, i, left))
                y[k] = x[left] + share * (x[right] - x[left])
            else:
                y[k] = math.nan


@kernel
def interpolate(task: Task, series: Panel, positions: Panel, out: Floats) -> None:
    for i in range(task[BEGIN], task[END]):
        x = row(series, i)
        for j in range(start_of(positions, i), start_of(positions, i + 1)):
            at = positions.values[j]
            out[j] = math.nan
            if 0 <= at <= x.size - 1:
                k = int(at)
                out[j] = x[k] if at == k else x[k] + (at - k) * (x[k + 1] - x[k])
