"""Finds the series that share their times, and the step of those times."""

import numpy as np

from greyfast.kernels.fallback.runtime import BEGIN, END, Task, helper, kernel, row
from greyfast.kernels.series import Spacing
from greyfast.panel import Codes, Floats, Ints, Panel

_JITTER = 1e-6
_MOST_FILL = 32
_SLOT_BITS = 12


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


@helper
def _grid_step(t: Floats, known: float) -> float:
    """The step of the regular grid that times from 0 lie on, or 0 if they are uneven."""
    step = known
    if known <= 0:
        step = t[1]
        for k in range(2, t.size):
            step = min(step, t[k] - t[k - 1])
    if not t[-1] / step <= _MOST_FILL * t.size:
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
