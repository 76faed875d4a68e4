"""Naive and Drift."""

import math

from greyfast.kernels.fallback.runtime import BEGIN, END, Task, kernel, row
from greyfast.kernels.fallback.series.screen import all_finite, extent_of, judge, near_last
from greyfast.panel import Codes, Floats, Panel
from greyfast.status import Code


@kernel
def walk(task: Task, series: Panel, drifts: bool, forecast: Floats, status: Codes) -> None:
    for i in range(task[BEGIN], task[END]):
        x, ahead = row(series, i), forecast[i]
        if x.size <= drifts or not all_finite(x):
            ahead[:] = math.nan
            status[i] = Code.TOO_SHORT if x.size <= drifts else Code.NOT_FINITE
            continue
        slope = (x[-1] - x[0]) / (x.size - 1) if drifts else 0.0
        for k in range(ahead.size):
            ahead[k] = slope * (k + 1) + x[-1]
        status[i] = Code.OK
        if not near_last(x[-1], ahead):
            low, high = extent_of(x)
            status[i] = judge(low, high, Code.OK.value, Code.OVERFLOW.value, ahead)
