"""The members of AutoGrey; the twin of cpp/grey/members.hpp."""

import math

from greyfast.kernels.fallback.runtime import Task, helper, stopped
from greyfast.panel import Floats

LAST, SMOOTHED, DRIFT, SMOOTHED_DRIFT, RECENT, LAST_CHANGE, GROWTH, SATURATION, MEMBERS = range(9)
FINAL_VALUE, PERIOD, FACTS = range(MEMBERS, MEMBERS + 3)

# The rows of the members' state. A member forecasts level + slope * (1 + ratio + ratio^2 + ...).
_LEVEL, _SLOPE, _RATIO, _ERROR, _NEXT, _SECOND, _DUE, STATE = range(8)
_SLOW_DECAY, _FAST_DECAY, _ERROR_DECAY, _DAMPING = 0.85, 0.5, 0.9, 0.9
_HANDICAPS = 1.0, 1.0, 1.0, 1.0, 1.25, 2.0, 3.0, 1.0

Line = tuple[float, float, float, float]  # the means of z and of the rise, and their two moments


@helper
def _absorb(line: Line, z: float, rise: float, gain: float) -> Line:
    mean_z, mean_rise, zz, z_rise = line
    away = z - mean_z
    mean_z += gain * away
    mean_rise += gain * (rise - mean_rise)
    zz = _SLOW_DECAY * zz + away * (z - mean_z)
    return mean_z, mean_rise, zz, _SLOW_DECAY * z_rise + away * (rise - mean_rise)


@helper
def _growth(line: Line, low: float, high: float) -> float:
    held = min(max(line[3], low * line[2]), high * line[2])
    return held / (line[2] - held / 2 + 1e-300)


@helper
def _weigh(state: Floats, steps: int, weights: Floats) -> float:
    doubt = 1 + 32 / (1 << steps) if steps < 60 else 1.0
    best, total = math.inf, 0.0
    for j in range(MEMBERS):
        weights[j] = (state[_ERROR, j] + 1e-14) * (1 if j < DRIFT else _HANDICAPS[j] * doubt)
        best = min(best, weights[j])
    for j in range(MEMBERS):
        weights[j] = (best / weights[j]) ** 3
        total += weights[j]
    for j in range(MEMBERS):
        weights[j] = j == LAST if steps < 2 else weights[j] * (1 / total)
    return best


@helper
def _set(state: Floats, member: int, level: float, slope: float, ratio: float) -> None:
    state[_LEVEL, member], state[_SLOPE, member], state[_RATIO, member] = level, slope, ratio
    state[_NEXT, member], state[_SECOND, member] = level + slope, level + slope + slope * ratio


@helper
def follow(
    task: Task, x: Floats, watched: int, seen: Floats, state: Floats, found: Floats
) -> float:
    """Runs the members over x, sets their weights in `found`, and returns the best one's error.

    From the origin `watched` on, seen[0, t] and seen[1, t] get the forecasts of reading t from one
    and from two steps back.
    """
    for j in range(MEMBERS):
        _set(state, j, x[0], 0.0, 1.0)
        state[_ERROR, j] = state[_DUE, j] = 0
    mean, slow, fast, levels, age, total, recent = x[0], 0.0, 0.0, 1.0, 0.0, 0.0, 0.0
    growing = settling = 0.0, 0.0, 0.0, 0.0
    for t in range(1, x.size):
        last, now = x[t - 1], x[t]
        if t > watched:
            _weigh(state, t - 1, found)
            near = far = 0.0
            for j in range(MEMBERS):
                near += found[j] * (state[_NEXT, j] - last)
                far += found[j] * (state[_SECOND, j] - last)
            seen[0, t], seen[1, t + 1] = last + near, last + far
        if stopped(task):
            break
        for j in range(MEMBERS):
            miss = abs(now - state[_NEXT, j])
            past = _ERROR_DECAY * state[_ERROR, j] + abs(now - state[_DUE, j])
            state[_ERROR, j], state[_DUE, j] = miss + past if t > 3 else miss, state[_SECOND, j]

        slow, fast = _SLOW_DECAY * slow + 1, _FAST_DECAY * fast + 1
        levels, rise = _SLOW_DECAY * levels + 1, now - last
        age = (age + 1) * (1 - 1 / levels)
        mean += (now - mean) * (1 / levels)
        recent += (rise - recent) / fast
        growing = _absorb(growing, total + now / 2, now, 1 / slow)
        settling = _absorb(settling, (now + last) / 2, rise, 1 / slow)
        total += now

        drift, growth, slowing = (now - x[0]) / t, _growth(growing, -1, 1), _growth(settling, -2, 0)
        lead = now - settling[0] + settling[1] / 2
        _set(state, LAST, now, 0.0, 1.0)
        _set(state, SMOOTHED, mean, 0.0, 1.0)
        _set(state, DRIFT, now, drift, 1.0)
        _set(state, SMOOTHED_DRIFT, mean + drift * age, drift, 1.0)
        _set(state, RECENT, now, recent * _DAMPING, _DAMPING)
        _set(state, LAST_CHANGE, now, rise, 1.0)
        _set(state, GROWTH, now, growth * now, 1 + growth)
        _set(state, SATURATION, now, settling[1] + slowing * lead, 1 + slowing)

    loss = 1 - state[_RATIO, SATURATION]
    found[FINAL_VALUE] = x[-1] + state[_SLOPE, SATURATION] / loss if loss > 1e-9 else math.nan
    return _weigh(state, x.size - 1, found)


@helper
def forecast(state: Floats, weights: Floats, reach: float, out: Floats) -> None:
    last = state[_LEVEL, LAST]
    out[:] = 0
    for j in range(MEMBERS):
        value, slope, ratio = state[_LEVEL, j], state[_SLOPE, j], state[_RATIO, j]
        for k in range(out.size):
            value = min(max(value * ratio, -reach), reach) if j == GROWTH else value + slope
            slope *= ratio
            out[k] += weights[j] * (value - last)
    for k in range(out.size):
        out[k] += last
