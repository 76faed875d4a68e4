"""The members, which follow a series in one pass and are weighted by their past errors."""

import math
from typing import NamedTuple

import numpy as np

from greyfast.kernels.fallback.runtime import helper, part
from greyfast.panel import Floats

LAST, SMOOTHED, DRIFT, SMOOTHED_DRIFT, RECENT, LAST_CHANGE = range(6)
GROWTH, SATURATION, ACCELERATION, MEAN, REVERTING, LINE, MEMBERS = range(6, 13)
ROUNDING = 1e-14

_SLOW, _FAST, _LONG, _ERROR_DECAY, _DAMPING, _RETURN = 0.85, 0.5, 0.98, 0.9, 0.9, 0.2
_HANDICAPS = (1.0, 1.0, 1.0, 1.0, 1.25, 2.0, 3.0, 1.0, 3.0, 1.0, 1.0, 1.0)
_LONG_SERIES = 16

# A regression with fading weights: its means of x and y, and its sums xx and xy.
Regression = tuple[float, float, float, float]


class Verdict(NamedTuple):
    """Each member forecasts level + slope * (1 + ratio + ... + ratio^(step - 1))."""

    weights: Floats
    levels: Floats
    slopes: Floats
    ratios: Floats
    near: float
    far: float
    least: float
    errors: float  # how many there have been, by their weights


@helper
def clamp(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


@helper
def ramp(x: float, start: float, end: float) -> float:
    return clamp((x - start) / (end - start), 0.0, 1.0)


@helper
def mix(a: float, b: float, share_of_b: float) -> float:
    return a + (b - a) * share_of_b


@helper
def extent(x: Floats) -> tuple[float, float]:
    low = high = x[0]
    for value in x:
        low, high = min(low, value), max(high, value)
    return low, high


@helper
def _absorb(fit: Regression, x: float, y: float, decay: float, gain: float) -> Regression:
    mean_x, mean_y, away = mix(fit[0], x, gain), mix(fit[1], y, gain), x - fit[0]
    return (
        mean_x,
        mean_y,
        fit[2] * decay + away * (x - mean_x),
        fit[3] * decay + away * (y - mean_y),
    )


@helper
def _growth(fit: Regression, low: float, high: float) -> float:
    held = clamp(fit[3], fit[2] * low, fit[2] * high)
    return held / (fit[2] - held / 2 + 1e-300)


@helper
def _weigh(near: Floats, far: Floats, count: int, steps: int, weights: Floats) -> None:
    doubt, total = 1 + 32 / (1 << steps) if steps < 60 else 1.0, 0.0
    for j in range(count):
        level = j in (LAST, SMOOTHED, MEAN, REVERTING)
        weights[j] = (
            1 / ((near[j] + far[j] + ROUNDING) * (1 if level else doubt * _HANDICAPS[j])) ** 3
        )
        total += weights[j]
    for j in range(count):
        weights[j] = j == LAST if steps < 2 else weights[j] / total


@part
def follow(x: Floats, known: Floats, length: int, foreseen: Floats, sound_until: float) -> Verdict:
    """Runs over `x`, which is a series of `length` or its means.

    `known` is 0 for a value that was filled in, or empty. Unless `foreseen` is empty it gets each
    step's forecast, which also replaces the values of `x` after step `sound_until`.
    """
    count, state = MEAN if length < _LONG_SERIES else MEMBERS, np.zeros((9, MEMBERS))
    weights, levels, slopes, ratios = state[0], state[1], state[2], state[3]
    near, far, next_, second, due = state[4], state[5], state[6], state[7], state[8]
    last = mean = x[0]
    for j in range(MEMBERS):
        levels[j] = next_[j] = second[j] = due[j] = last
        ratios[j] = 1
    slow = fast = age = total = recent = least = fars = 0.0
    memory = long = nears = reads = 1.0
    growing = bending = (0.0, 0.0, 0.0, 0.0)
    line = (0.0, last, 0.0, 0.0)

    for t in range(1, x.size):
        if foreseen.size:
            _weigh(near, far, count, t - 1, weights)
            change = 0.0
            for j in range(1, count):
                change += weights[j] * (next_[j] - last)
            foreseen[t] = last + change
            if sound_until < t:
                x[t] = foreseen[t]
        value, read, smallest = x[t], known[t] if known.size else 1.0, math.inf
        reads += read
        grown = reads > 4
        decay = _ERROR_DECAY if grown else 1 - read
        for j in range(count):
            miss = abs(value - next_[j]) * read
            smallest = min(smallest, miss)
            near[j] = near[j] * decay + miss
            far[j] = far[j] * _ERROR_DECAY + abs(value - due[j]) * read * grown
        least = least + smallest if grown or not read else smallest
        if t > 3:
            nears, fars = nears * _ERROR_DECAY + 1, fars * _ERROR_DECAY + 1

        slow, fast = slow * _SLOW + 1, fast * _FAST + 1
        memory, long = memory * _SLOW + 1, long * _LONG + 1
        rise, age = value - last, (age + 1) * (1 - 1 / memory)
        mean, recent = mix(mean, value, 1 / memory), mix(recent, rise, 1 / fast)
        growing = _absorb(growing, total + value / 2, value, _SLOW, 1 / slow)
        bending = _absorb(bending, (value + last) / 2, rise, _SLOW, 1 / slow)
        line = _absorb(line, float(t), value, _LONG, 1 / long)
        total, last = total + value, value

        drift, tilt = (value - x[0]) / t, line[3] / line[2]
        growth, bend = _growth(growing, -1.0, 1.0), _growth(bending, -2.0, 1.0)
        levels[:] = last
        levels[SMOOTHED], levels[SMOOTHED_DRIFT] = mean, mean + drift * age
        levels[MEAN], levels[LINE] = line[1], line[1] + tilt * (t - line[0])
        slopes[DRIFT], slopes[SMOOTHED_DRIFT], slopes[LAST_CHANGE] = drift, drift, rise
        slopes[RECENT], ratios[RECENT] = recent * _DAMPING, _DAMPING
        slopes[GROWTH], ratios[GROWTH] = growth * last, growth + 1
        for j, own in ((SATURATION, min(bend, 0.0)), (ACCELERATION, max(bend, 0.0))):
            slopes[j], ratios[j] = (
                bending[1] + own * (bending[1] / 2 + (last - bending[0])),
                own + 1,
            )
        slopes[REVERTING], ratios[REVERTING] = (line[1] - last) * _RETURN, 1 - _RETURN
        slopes[LINE] = tilt
        for j in range(count):
            one = levels[j] + slopes[j] if read else second[j]
            two = one + slopes[j] * ratios[j] if read else 2 * second[j] - next_[j]
            due[j], next_[j], second[j] = second[j], one, two

    _weigh(near, far, count, x.size - 1, weights)
    near_error = far_error = 0.0
    for j in range(count):
        near_error += weights[j] * near[j] / nears
        far_error += weights[j] * (far[j] / fars if fars else near[j])
    least /= max(x.size - 3, 1)
    return Verdict(weights, levels, slopes, ratios, near_error, far_error, least, nears)
