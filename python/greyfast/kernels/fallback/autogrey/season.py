"""Finds the pattern of one cycle, and keeps as much of it as is not noise."""

import math
from typing import NamedTuple

import numpy as np

from greyfast.kernels.fallback.autogrey.members import ROUNDING, clamp, extent, mix, ramp
from greyfast.kernels.fallback.runtime import helper, part
from greyfast.panel import Floats

_DECAY, _TINY, _LONG, _MOST_HARMONICS = 0.8, 1e-26, 20, 4


class Season(NamedTuple):
    """A cycle's harmonics and the table of what they leave, at every step."""

    period: float
    scales: bool
    smooth_share: float
    rough_share: float
    smooth: Floats
    rough: Floats
    trend: Floats
    leftover: Floats
    unrest: float
    leverage: float


class _Table(NamedTuple):
    """Each phase's effect, and the share of them that is kept."""

    effect: Floats
    mean: float
    share: float
    unexplained: float
    leverage: float


@helper
def nearest(steps: float) -> int:
    return math.floor(steps + 0.5)


@helper
def fits(period: float, n: int) -> bool:
    spare = n - period
    return period >= 2 and (spare >= period or (spare >= 5 and 4 * spare >= period))


@helper
def _start(n: int, period: float, cycle: int) -> int:
    return n + nearest(cycle * period)


@helper
def _kept(signal: float, noise: float) -> float:
    return clamp(1 - noise / signal, 0.0, 1.0) if signal > _TINY else 0.0


@part
def _trend(x: Floats, period: float) -> Floats:
    n, inner, trend = x.size, int((period - 1) / 2), np.empty(x.size)
    edge = (period - (2 * inner + 1)) / 2
    half, total, early, late = inner + (edge > 0), 0.0, 0.0, 0.0
    for t in range(half - inner, half + inner):
        total += x[t]
    for t in range(half, n - half):
        total += x[t + inner]
        trend[t] = (total + (x[t - half] + x[t + half]) * edge) * (1 / period)
        total -= x[t - inner]
    lag = math.ceil(period)
    pairs, (low, high) = min(nearest(period), n - lag), extent(x)
    for k in range(pairs):
        early += x[lag + k] - mix(x[k], x[k + 1], lag - period)
        late += x[n - 1 - k] - mix(x[n - 1 - k - lag], x[n - k - lag], lag - period)
    for j in range(1, half + 1):
        reach = j / (period * pairs)
        trend[half - j] = clamp(trend[half] - early * reach, low, high)
        trend[n - half - 1 + j] = clamp(trend[n - half - 1] + late * reach, low, high)
    return trend


@part
def _tabulate(
    distance: Floats, carrier: Floats, known: Floats, period: float, first: int
) -> _Table:
    """Regresses each phase's distances, from step `first` on, on the carrier."""
    n, length = distance.size, nearest(period)
    effect, sizes = np.empty(length), np.zeros(length)
    unexplained = all_sizes = all_moments = noise = weights = used = signal = 0.0
    for p in range(length):
        moment = squares = size = lone_moments = lone_sizes = total = total_squared = 0.0
        for cycle in range(-int(n / period) - 1, 0):
            t = _start(n, period, cycle) + p
            if first <= t < n:
                weight = known[t] * carrier[t]
                product, square = weight * distance[t], weight * weight
                moment, size = moment * _DECAY + product, size * _DECAY + square
                lone_moments = lone_moments * _DECAY**2 + product * product
                lone_sizes = lone_sizes * _DECAY**2 + square * square
                squares = squares * _DECAY + known[t] * distance[t] ** 2
                total, total_squared = total * _DECAY + 1, total_squared * _DECAY**2 + 1
        effect[p] = moment / (size + 1e-300)
        unexplained += squares - effect[p] * moment
        all_sizes, all_moments = all_sizes + size, all_moments + moment
        weights, used = weights + total, used + total_squared / (total + 1e-300)
        pairs = size * size - lone_sizes
        if pairs > size * size * 1e-9:
            sizes[p] = size
            noise += (effect[p] ** 2 - (moment * moment - lone_moments) / pairs) * size
    mean = all_moments / (all_sizes + 1e-300)
    for p in range(length):
        signal += sizes[p] * (effect[p] - mean) ** 2
    return _Table(effect, mean, _kept(signal, noise), unexplained, used / weights)


@helper
def _repeats(x: Floats, length: int) -> bool:
    pairs, drift, apart, total = x.size - 1 - length, (x[-1] - x[0]) / (x.size - 1), 0.0, 0.0
    for t in range(1, pairs + 1):
        then, now = x[t] - x[t - 1] - drift, x[t + length] - x[t + length - 1] - drift
        apart, total = apart + (now - then) ** 2, total + now * now + then * then
    return apart < total * 0.035 * min(pairs, 9)


@part
def _at_every_step(table: Floats, period: float, n: int, h: int) -> Floats:
    values, cycle = np.empty(n + h), -int(n / period) - 1
    while _start(n, period, cycle) < n + h:
        first, cycle = _start(n, period, cycle), cycle + 1
        for t in range(max(first, 0), min(_start(n, period, cycle), n + h)):
            values[t] = table[min(t - first, table.size - 1)]
    return values


@part
def _fit_harmonics(distance: Floats, carrier: Floats, period: float, smooth: Floats) -> float:
    """Adds them to `smooth`, takes each cycle's own from `distance`, and gives the share kept."""
    n, y, cosine, sine = distance.size, distance, np.ones(smooth.size), np.zeros(smooth.size)
    turn, kept, everything = np.empty((smooth.size, 2)), 0.0, _TINY
    for t in range(smooth.size):
        angle = 2 * math.pi * np.fmod(t - n, period) / period
        turn[t, 0], turn[t, 1] = math.cos(angle), math.sin(angle)
    for t in range(n):
        y[t] /= carrier[t]
    for _ in range(min(_MOST_HARMONICS, (int(period) - 1) // 2)):
        for t in range(smooth.size):
            c, s = turn[t, 0], turn[t, 1]
            cosine[t], sine[t] = cosine[t] * c - sine[t] * s, cosine[t] * s + sine[t] * c
        all_a = all_b = lone = total = total_squared = 0.0
        for cycle in range(-int(n / period), 0):
            first, end = _start(n, period, cycle), _start(n, period, cycle + 1)
            yc = ys = cc = ss = cs = 0.0
            for t in range(first, end):
                yc, ys = yc + y[t] * cosine[t], ys + y[t] * sine[t]
                cc, ss, cs = cc + cosine[t] ** 2, ss + sine[t] ** 2, cs + cosine[t] * sine[t]
            a, b = (
                (yc * ss - ys * cs) / (cc * ss - cs * cs),
                (ys * cc - yc * cs) / (cc * ss - cs * cs),
            )
            for t in range(first, end):
                y[t] -= a * cosine[t] + b * sine[t]
            all_a, all_b = all_a * _DECAY + a, all_b * _DECAY + b
            lone = lone * _DECAY**2 + a * a + b * b
            total, total_squared = total * _DECAY + 1, total_squared * _DECAY**2 + 1
        joint = all_a * all_a + all_b * all_b
        signal, agreed = joint / total**2, (joint - lone) / (total**2 - total_squared)
        share = _kept(signal, (signal - agreed) * 1.25)
        kept, everything = kept + share * signal, everything + signal
        for t in range(smooth.size):
            smooth[t] += share / total * (all_a * cosine[t] + all_b * sine[t])
    for t in range(n):
        y[t] *= carrier[t]
    return kept / everything


@helper
def _roughness(y: Floats, period: float) -> float:
    total = 0.0
    for t in range(3, y.size):
        total = total * (1 - 0.1 / period) + abs(3 * (y[t - 2] - y[t - 1]) + (y[t] - y[t - 3]))
    return total


@helper
def _recent_movement(y: Floats, period: float) -> float:
    lag, total = max(nearest(period) // 8, 1), 0.0
    for t in range(lag, y.size):
        total = total * (1 - 0.7 / period) + abs(y[t] - y[t - lag])
    return total + ROUNDING


@part
def _real_parts(
    x: Floats, carrier: Floats, smooth: Floats, rough: Floats, period: float
) -> tuple[float, float, float]:
    """The share of each part that is worth keeping, and the season's unrest."""
    y = np.empty(x.size)
    for t in range(x.size):
        y[t] = x[t] - carrier[t] * smooth[t]
    plain, smoothed = (
        _roughness(x, period) * 1.05 + ROUNDING,
        _roughness(y, period) * 1.05 + ROUNDING,
    )
    for t in range(x.size):
        y[t] -= carrier[t] * rough[t]
    both = _roughness(y, period) < min(plain, smoothed)
    for t in range(0 if both else x.size):
        y[t] += carrier[t] * rough[t]
    unrest = _recent_movement(y, period) / _recent_movement(x, period)
    alive = 1 - ramp(unrest, 0.5 if period % 1 else 1.02, 1.3)
    return alive * (both or smoothed < plain * 1.05), alive * both, unrest


@part
def _open_phases(readings: Floats, known: Floats, period: float, clear: bool) -> Floats:
    n, is_open, zeros, read = readings.size, np.empty(nearest(period)), 1e-9, 1e-9
    first_cycle = -min(int(n / period) + 1, 8)
    for t in range(max(_start(n, period, first_cycle), 0), n):
        zeros, read = zeros + known[t] * (readings[t] == 0), read + known[t]
    for p in range(is_open.size):
        seen = busy = 0.0
        for cycle in range(first_cycle, 0):
            t = _start(n, period, cycle) + p
            if 0 <= t < n:
                seen, busy = seen + known[t], busy + known[t] * abs(readings[t])
        is_open[p] = busy > 0 or seen < 3 or not (clear or (zeros / read) ** seen <= 0.002 / period)
    return is_open


@part
def _find(x: Floats, known: Floats, period: float, h: int) -> Season:
    n, length, whole, trend = x.size, nearest(period), int(x.size / period), _trend(x, period)
    distance, ones, smooth, smooth_share = np.empty(n), np.ones(n), np.zeros(n + h), 0.0
    for t in range(n):
        distance[t] = x[t] - trend[t]
    low, high = extent(x)
    added = _tabulate(distance, ones, known, period, 0)
    scaled = _tabulate(distance, trend, known, period, 0)
    positive = low > -ROUNDING and extent(trend)[0] > high * 1e-3
    scales = positive and scaled.unexplained < added.unexplained
    table, carrier = (scaled, trend) if scales else (added, ones)
    if whole >= 2 and (length >= _LONG or period != length):
        smooth_share = _fit_harmonics(distance, carrier, period, smooth)
        table = _tabulate(distance, carrier, known, period, _start(n, period, -whole))
    share = table.share if whole >= 2 or _repeats(x, length) else 0.0
    size = share / (max(table.mean + 1, 0.1) if scales else 1.0)
    for p in range(length):
        table.effect[p] = (table.effect[p] - table.mean) * size
    rough = _at_every_step(table.effect, period, n, h)

    filled = np.empty(n)
    for t in range(n):
        filled[t] = x[t] if known[t] else trend[t] + carrier[t] * (smooth[t] + rough[t])
    smooth_kept, rough_kept, unrest = _real_parts(filled, carrier, smooth, rough, period)
    for t in range(n + h):
        smooth[t], rough[t] = smooth[t] * smooth_kept, rough[t] * rough_kept
    shares = smooth_share * smooth_kept, share * rough_kept
    return Season(period, scales, *shares, smooth, rough, trend, distance, unrest, table.leverage)


@part
def remove(
    period: float, readings: Floats, known: Floats, x: Floats, factors: Floats, shifts: Floats
) -> Season:
    """Takes the pattern out of `x`, so that reading t is still x[t] * factors[t] + shifts[t]."""
    n, h = x.size, factors.size - x.size
    season = _find(x, known, period, h)
    opens = _at_every_step(
        _open_phases(readings, known, period, season.rough_share >= 0.75), period, n, h
    )
    for t in range(n + h):
        effect = season.smooth[t] + season.rough[t]
        is_open = opens[t]
        factor = (max(effect + 1, 0.0) if season.scales else 1.0) * is_open
        shift = 0.0 if season.scales else effect
        if t < n:
            rest = x[t] - shift - factor * season.trend[t]
            if season.smooth_share > 0 or season.rough_share > 0:
                x[t] = season.trend[t] + rest * (factor / max(factor * factor, 0.1))
            season.leftover[t] = rest * factors[t] * is_open
        shifts[t] = (shifts[t] + shift * factors[t]) * is_open
        factors[t] *= factor
    return season
