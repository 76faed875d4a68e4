"""Finds the series that share their times."""

import numpy as np

from greyfast.kernels.fallback.runtime import BEGIN, END, Task, helper, kernel, row
from greyfast.panel import Ints, Panel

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
