"""Runs the members at several scales, and joins them into a forecast and the size of its errors."""

import math
from typing import NamedTuple

import numpy as np

from greyfast.kernels.fallback.autogrey import members as m
from greyfast.kernels.fallback.autogrey.members import ROUNDING, Verdict, clamp, extent, mix, ramp
from greyfast.kernels.fallback.runtime import helper, part
from greyfast.panel import Floats

_PARTS, _FEWEST_MEANS, _SCALE = 8, 5, 3


class Ensemble(NamedTuple):
    """The forecast and its spread, other forecasts, and what was noticed on the way."""

    path: Floats
    spread: Floats
    coarsest: Floats
    grown: Floats
    bent: Floats
    verdict: Verdict
    parts: Floats
    low: float
    change: float
    one_way: float
    surge: float
    noisiness: float
    coarse_error: float


@part
def _survey(x: Floats) -> tuple[Floats, float, float]:
    n, parts, change, travel = x.size, np.zeros(_PARTS), 0.0, ROUNDING
    for t in range(1, n):
        change += abs(x[t] - x[t - 1])
    for i in range(_PARTS):
        first = i * n // _PARTS
        end = max((i + 1) * n // _PARTS, first + 1)
        for t in range(first, end):
            parts[i] += x[t]
        parts[i] *= 1 / (end - first)
        travel += abs(parts[i] - parts[i - 1]) if i else 0
    low, high = extent(parts)
    return parts, change / max(n - 1, 1) + ROUNDING, (high - low + ROUNDING) / travel


@helper
def _heed_surge(x: Floats, change: float, weights: Floats) -> float:
    n, earlier, lately = x.size, min(x.size - 3, 6), 0.0
    if n < 5:
        return 0.0
    for t in range(n - 2 - earlier, n - 2):
        lately += abs(x[t] - x[t - 1])
    last, before, (low, high) = x[-1] - x[-2], x[-2] - x[-3], extent(x[:-2])
    both, ratio = abs(last + before), last * before / (before * before + 1e-28)
    usual = max(lately / earlier, (change * (n - 1) - both) / (n - 3)) + ROUNDING
    beyond = max(x[-1] - high, low - x[-1]) / (both + ROUNDING)
    surge = ramp(ratio, 0.8, 1.2) * ramp(beyond, 0.6, 0.9) * ramp(abs(before) / usual, 1.2, 2.0)
    surge *= ramp(both / usual, 6.5, 10.5)
    for j in range(m.MEMBERS):
        if j == m.SATURATION or not m.RECENT <= j <= m.ACCELERATION:
            weights[m.RECENT] += weights[j] * surge
            weights[j] -= weights[j] * surge
    return surge


@part
def _project(verdict: Verdict, h: int, reach: float, unbounded: bool) -> Floats:
    """Rows of the weighted forecast, the growing member's, and the bending members'."""
    weights, levels, slopes, ratios = verdict[:4]
    out, last, moved, straight = np.empty((3, h)), levels[m.LAST], 0.0, 0.0
    for j in (m.SMOOTHED, m.DRIFT, m.SMOOTHED_DRIFT, m.LAST_CHANGE, m.MEAN, m.LINE):
        moved, straight = moved + weights[j] * (levels[j] - last), straight + weights[j] * slopes[j]
    growth_reach = 1e100 if unbounded and weights[m.GROWTH] > 0.4 else reach
    speeding_reach = 1e100 if unbounded and weights[m.ACCELERATION] > 0.4 else reach
    recent, back = weights[m.RECENT] * slopes[m.RECENT], weights[m.REVERTING] * slopes[m.REVERTING]
    slowing, speeding = slopes[m.SATURATION], slopes[m.ACCELERATION]
    gain, compound, slowed, gained = ratios[m.ACCELERATION] - 1, last, 0.0, 0.0
    for k in range(h):
        moved, slowed = moved + (straight + recent + back), slowed + slowing
        compound = clamp(compound * ratios[m.GROWTH], -growth_reach, growth_reach)
        gained = clamp(gained + speeding - slopes[m.ACCELERATION], -speeding_reach, speeding_reach)
        sped = last + slopes[m.ACCELERATION] * (k + 1) + gained
        bold = weights[m.GROWTH] * (compound - last) + weights[m.ACCELERATION] * (sped - last)
        out[0, k], out[1, k] = last + (weights[m.SATURATION] * slowed + (moved + bold)), compound
        out[2, k] = last + slowed if ratios[m.SATURATION] < 1 else sped
        recent, back = recent * ratios[m.RECENT], back * ratios[m.REVERTING]
        slowing *= ratios[m.SATURATION]
        speeding = clamp(speeding + speeding * gain, -speeding_reach, speeding_reach)
        gain *= weights[m.GROWTH] + weights[m.ACCELERATION]
    return out


@helper
def _honest_error(verdict: Verdict, change: float) -> float:
    error = max(verdict.near, verdict.least * 0.7) + ROUNDING
    return error * (1 + change / (change * 0.1 + error) * (0.9 / verdict.errors**2))


@helper
def _power(verdict: Verdict) -> float:
    trust = (verdict.errors - 1) / (verdict.errors + 2)
    ratio = mix(1.5, (verdict.far + ROUNDING) / (verdict.near + ROUNDING), trust)
    return math.log2(clamp(ratio, 1.02, 2.25))


@helper
def _noise(weights: Floats) -> float:
    smooth = weights[m.SMOOTHED] + weights[m.SMOOTHED_DRIFT] + weights[m.MEAN] + weights[m.LINE]
    return min(2 * float(smooth), 1.0)


@helper
def _draw_spread(spread: Floats, step: int, knot: float, power: float) -> None:
    for k in range(step - 1, spread.size):
        spread[k] = knot * ((k + 1) / step) ** power


@part
def _coarser(values: Floats) -> Floats:
    means = np.empty(values.size // _SCALE)
    for i in range(means.size):
        t = values.size % _SCALE + _SCALE * i
        means[i] = (values[t] + values[t + 1] + values[t + 2]) * (1 / _SCALE)
    return means


@part
def run(x: Floats, known: Floats, share: float, h: int, reach: float, unbounded: bool) -> Ensemble:
    """`share` is the faded mean of `known`."""
    (parts, change, one_way), (low, high), none = _survey(x), extent(x), np.empty(0)
    verdict = m.follow(x, known, x.size, none, math.inf)
    surge = _heed_surge(x, change, verdict.weights)
    paths, spread = _project(verdict, h, reach, unbounded), np.empty(h)
    path, coarsest = paths[0], paths[0].copy()
    error = _honest_error(verdict, change) if x.size > 1 else max(-low, high) * 0.1 + ROUNDING
    knot = error = error / max(share, 0.1)
    say = noisiness = _noise(verdict.weights)
    power, span, means = _power(verdict), 1, x

    while means.size // _SCALE >= _FEWEST_MEANS:
        means = _coarser(means)
        coarse = m.follow(means, none, x.size, none, math.inf)
        error = _honest_error(coarse, change)
        seen = math.log(error * 1.15 / knot) / math.log(_SCALE)
        power = clamp(mix(power, seen, means.size / (means.size + 10)), 0.02, 1.2)
        _draw_spread(spread[: span * _SCALE - 1], span, knot, power)
        knot, power, span = knot * _SCALE**power, mix(power, _power(coarse), 0.5), span * _SCALE

        ahead = _project(coarse, h // span + 2, reach, unbounded)[0]
        for k in range(h):
            halves = 2 * k + 1 - span
            i = max(halves, 0) // (2 * span)
            coarsest[k] = mix(ahead[i], ahead[i + 1], (halves - 2 * span * i) / (2 * span))
            trust = (0.7 if means.size < 8 else 1.0) * (k + 1) / (k + 1 + 0.75 * span)
            path[k] = mix(path[k], coarsest[k], say * trust)
        say *= _noise(coarse.weights)

    _draw_spread(spread, span, knot, power)
    per_level = (low > -ROUNDING) / (abs(verdict.levels[m.SMOOTHED]) + ROUNDING)
    freedom = max(ramp(one_way, 0.38, 0.6), surge)
    for k in range(h):
        spread[k] *= math.sqrt(clamp(path[k] * per_level, 1.0, 4.0))
        path[k] = mix(clamp(path[k], low, high), path[k], freedom)
    noticed = low, change, one_way, surge, noisiness, error
    return Ensemble(path, spread, coarsest, paths[1], paths[2], verdict, parts, *noticed)
