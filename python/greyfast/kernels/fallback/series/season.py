"""Finds a seasonal pattern; the twin of cpp/series/season.hpp."""

from greyfast.kernels.fallback.runtime import helper
from greyfast.panel import Floats

FACTOR, SHIFT, _SIZE, PATTERN = range(4)  # the rows of a pattern, which has a column for each phase
_CYCLE_DECAY = 0.75


@helper
def _smooth(x: Floats, m: int, low: float, high: float, trend: Floats) -> None:
    n, half = x.size, m // 2
    total = early = late = 0.0
    for t in range(2 * half):
        total += x[t]
    for t in range(half, n - half):
        total += x[t + half]
        trend[t] = (total if m % 2 else total - (x[t - half] + x[t + half]) / 2) / m
        total -= x[t - half]
    for t in range(m):
        early += x[m + t] - x[t]
        late += x[n - 1 - t] - x[n - 1 - m - t]
    for j in range(1, half + 1):
        trend[half - j] = min(max(trend[half] - early * j / m / m, low), high)
        trend[n - half - 1 + j] = min(max(trend[n - half - 1] + late * j / m / m, low), high)


@helper
def _regress(
    x: Floats, trend: Floats, kind: int, pattern: Floats
) -> tuple[float, float, float, float]:
    """Sets each phase's effect. Returns their mean and strength, what is left, and the leverage."""
    period = pattern.shape[1]
    unexplained = sizes = moments = weights = used = signal = noise = 0.0
    for p in range(period):
        moment = squares = size = total = total_squared = lone_moments = lone_sizes = 0.0
        for t in range(p, x.size, period):
            distance, carrier = x[t] - trend[t], trend[t] if kind == FACTOR else 1.0
            moment = _CYCLE_DECAY * moment + carrier * distance
            size = _CYCLE_DECAY * size + carrier**2
            lone_moments = _CYCLE_DECAY**2 * lone_moments + (carrier * distance) ** 2
            lone_sizes = _CYCLE_DECAY**2 * lone_sizes + carrier**4
            squares = _CYCLE_DECAY * squares + distance**2
            total, total_squared = _CYCLE_DECAY * total + 1, _CYCLE_DECAY**2 * total_squared + 1
        pattern[_SIZE, p], pattern[kind, p] = size, moment / size
        unexplained += squares - pattern[kind, p] * moment
        noise += size * ((moment / size) ** 2 - (moment**2 - lone_moments) / (size**2 - lone_sizes))
        sizes, moments = sizes + size, moments + moment
        weights, used = weights + total, used + total_squared / total
    mean = moments / sizes
    for p in range(period):
        signal += pattern[_SIZE, p] * (pattern[kind, p] - mean) ** 2
    strength = min(1 - noise / signal, 1) if signal > noise and signal > 1e-26 else 0.0
    return mean, strength, unexplained, used / weights


@helper
def find(x: Floats, low: float, high: float, trend: Floats, pattern: Floats) -> tuple[float, float]:
    """Fills in the pattern, and returns its strength and a reading's leverage on it."""
    _smooth(x, pattern.shape[1], low, high, trend)
    added, scaled = _regress(x, trend, SHIFT, pattern), _regress(x, trend, FACTOR, pattern)
    scales = (low > 0 or high < 0) and scaled[2] < added[2]
    mean, strength, _, leverage = scaled if scales else added
    for p in range(pattern.shape[1]):
        swing = (pattern[FACTOR, p] - mean) / (mean + 1)
        pattern[FACTOR, p] = max(1 + strength * swing, 1e-9) if scales else 1
        pattern[SHIFT, p] = 0 if scales else strength * (pattern[SHIFT, p] - mean)
    return strength, leverage


@helper
def remove(pattern: Floats, x: Floats, out: Floats) -> None:
    for t in range(x.size):
        p = t % pattern.shape[1]
        out[t] = (x[t] - pattern[SHIFT, p]) / pattern[FACTOR, p]


@helper
def restore(pattern: Floats, values: Floats, first: int) -> None:
    for k in range(values.size):
        p = (first + k) % pattern.shape[1]
        values[k] = values[k] * pattern[FACTOR, p] + pattern[SHIFT, p]
