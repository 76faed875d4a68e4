"""Twins of cpp/series."""

import math
import sys

import numpy as np

from greyfast.kernels.fallback.runtime import BEGIN, END, Task, helper, kernel, row, start_of
from greyfast.kernels.series import Clock, Sampling, Spacing
from greyfast.panel import Codes, Floats, Ints, Panel
from greyfast.status import Code

_JITTER = 1e-6
_MOST_FILL = 32
_SLOT_BITS = 12
_LARGEST = sys.float_info.max


@helper
def _same(a: Ints, b: Ints) -> bool:
    if a.size != b.size:
        return False
    differences = 0
    for k in range(a.size):
        differences |= a[k] ^ b[k]
    return differences == 0


@kernel
def match_rows(task: Task, rows: Panel, original: Ints) -> None:
    seen = np.full(1 << _SLOT_BITS, -1)
    for i in range(task[BEGIN], task[END]):
        times = row(rows, i)
        if i > task[BEGIN] and _same(times, row(rows, i - 1)):
            original[i] = original[i - 1]
            continue
        key = np.uint64(0)
        for time in times:
            key = (key << np.uint64(7) | key >> np.uint64(57)) + np.uint64(time)
        key = (key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        slot = key >> np.uint64(64 - _SLOT_BITS)
        if seen[slot] < 0 or not _same(times, row(rows, seen[slot])):
            seen[slot] = i
        original[i] = seen[slot]


@kernel
def group_rows(task: Task, codes: Ints, next_place: Ints, order: Ints) -> None:
    for i in range(codes.size if task[BEGIN] < task[END] else 0):
        order[next_place[codes[i]]] = i
        next_place[codes[i]] += 1


@kernel
def copy_runs(task: Task, values: Ints, starts: Ints, out: Panel) -> None:
    for i in range(task[BEGIN], task[END]):
        run = row(out, i)
        for k in range(run.size):
            run[k] = values[starts[i] + k]


@kernel
def sort_rows(task: Task, rows: Panel, order: Ints) -> None:
    for i in range(task[BEGIN], task[END]):
        start = start_of(rows, i)
        for k, index in enumerate(np.argsort(row(rows, i), kind="mergesort")):
            order[start + k] = start + index


@helper
def _grid_step(t: Floats, known: float) -> float:
    """The step of the regular grid that times from 0 lie on, or 0 if they are uneven."""
    step = known
    if known <= 0:
        step = t[1]
        for k in range(2, t.size):
            step = min(step, t[k] - t[k - 1])
    if not t[-1] <= step * _MOST_FILL * t.size:
        return 0.0
    if known > 0:
        return known

    step = t[-1] / np.rint(t[-1] / step)
    single_steps = 0
    for k in range(1, t.size):
        if abs(t[k] / step - np.rint(t[k] / step)) > _JITTER:
            return 0.0
        single_steps += t[k] - t[k - 1] < 1.5 * step
    return step if 2 * single_steps >= t.size - 1 else 0.0


@kernel
def measure_steps(task: Task, times: Panel, step: Floats, spacing: Codes) -> None:
    for i in range(task[BEGIN], task[END]):
        t = row(times, i)
        for k in range(t.size - 1, -1, -1):
            t[k] -= t[0]
        spacing[i] = Spacing.EVEN
        if t.size < 2:
            continue
        grid = _grid_step(t, step[i])
        step[i] = grid if grid > 0 else t[-1] / (t.size - 1)
        for k in range(1, t.size):
            t[k] = np.rint(t[k] / grid) if grid > 0 else t[k] / step[i]
        if grid == 0:
            t[-1] = t.size - 1
            spacing[i] = Spacing.UNEVEN
        elif t[-1] != t.size - 1:
            spacing[i] = Spacing.GAPPY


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
            length[i] = int(span) + 1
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


@helper
def extent_of(x: Floats) -> tuple[float, float]:
    low = high = x[0]
    for k in range(x.size):
        low = x[k] if x[k] < low else low
        high = x[k] if x[k] > high else high
    return low, high


@helper
def power_of_two(size: float) -> float:
    """A unit for numbers of this size. Scaling by a power of two is exact."""
    return math.ldexp(0.5, math.frexp(min(max(size, 2.0**-1022), 2.0**1022))[1])


@helper
def within_range(x: float) -> float:
    return min(max(x, -_LARGEST), _LARGEST)


@helper
def all_finite(x: Floats) -> bool:
    for value in x:  # noqa: SIM110 (numba has no generators)
        if not abs(value) < math.inf:
            return False
    return True


@helper
def near_last(last: float, forecast: Floats) -> bool:
    """Whether `judge` could find no fault, whatever the other readings are."""
    low, high = min(10 * last, 0), max(10 * last, 0)
    for k in range(forecast.size):  # noqa: SIM110
        if not low < forecast[k] < high:
            return False
    return True


@helper
def judge(low: float, high: float, status: int, breakdown: int, forecast: Floats) -> int:
    """Marks a sound series whose forecast breaks down or is wild, and blanks one that fails."""
    if status == Code.OK:
        reach, rounding = 10 * max(-low, high), 1e-12 * max(-low, high)
        least, most = extent_of(forecast)
        if not all_finite(forecast):
            status = breakdown
        elif -least > (rounding if low >= 0 else reach) or most > (
            rounding if high <= 0 else reach
        ):
            status = Code.SUSPECT.value
    if status > Code.SUSPECT:
        forecast[:] = math.nan
    return status


@kernel
def screen(task: Task, extent: Floats, breakdown: int, forecast: Floats, status: Codes) -> None:
    for i in range(task[BEGIN], task[END]):
        status[i] = judge(extent[i, 0], extent[i, 1], int(status[i]), breakdown, forecast[i])
