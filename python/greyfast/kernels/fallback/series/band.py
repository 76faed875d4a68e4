"""Prediction intervals from rolling-origin errors; the twin of cpp/series/band.hpp."""

import math

from greyfast.kernels.fallback.runtime import BEGIN, END, Task, helper, kernel, row
from greyfast.kernels.fallback.series.screen import extent_of, power_of_two, within_range
from greyfast.panel import Floats, Panel


@helper
def _size(miss: float, reading: float, origin: float, unit: float) -> float:
    size = abs(miss) / unit
    return size if size < math.inf else abs(reading / unit - origin / unit)


@helper
def _measure_errors(x: Floats, misses: Floats, unit: float) -> tuple[float, float, float, float]:
    """The mean error one step ahead, its power of the step, the data's level and the count."""
    if x.size < 2:
        return abs(x[0]) / unit * 0.1, 0.5, abs(x[0]) / unit, 1.0
    near = far = level = nears = fars = 0.0
    weight = 1.0
    for o in range(min(misses.size // 2, x.size - 1)):
        t = x.size - 1 - o
        near += weight * _size(misses[2 * o], x[t], x[t - 1], unit)
        level, nears = level + weight * abs(x[t]) / unit, nears + weight
        if o:
            far += weight * _size(misses[2 * o + 1], x[t + 1], x[t - 1], unit)
            fars += weight
        weight *= 0.9
    prior = 3 * (near + far) / (nears + 1.5 * fars)
    ratio = (far + 1.5 * prior) * (nears + 3) / ((near + prior) * (fars + 3) + 1e-300)
    ratio = min(max(ratio, 1), 2.25)
    return (near + far) / (nears + ratio * fars), math.log2(ratio), level / nears, nears


@kernel
def band(
    task: Task,
    series: Panel,
    misses: Floats,
    forecast: Floats,
    steps: Floats,
    level: float,
    lower: Floats,
    upper: Floats,
) -> None:
    for i in range(task[BEGIN], task[END]):
        x = row(series, i)
        lower[i] = upper[i] = math.nan
        if x.size == 0:
            continue
        low, high = extent_of(x)
        unit = power_of_two(max(-low, high))
        size, power, usual, count = _measure_errors(x, misses[i], unit)
        base = 0.92 * size * count * ((1 - level / 100) ** (-1 / count) - 1)
        for k, middle in enumerate(forecast[i]):
            if math.isnan(middle):
                continue
            step = max(steps[i, k], 1) if steps.shape[1] else k + 1.0
            growth = min(max(abs(middle) / unit / (usual + 1e-300), 1), 4)
            half = base * step**power * math.sqrt(growth) * unit
            floor = 0 if low >= 0 and middle >= 0 else -math.inf
            ceiling = 0 if high <= 0 and middle <= 0 else math.inf
            lower[i, k] = within_range(max(middle - half, floor))
            upper[i, k] = within_range(min(middle + half, ceiling))
