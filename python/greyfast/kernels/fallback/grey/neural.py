"""GM(1,1) whose a and c are learnt one sample at a time."""

import math

from greyfast.kernels.fallback.grey.exponential import (
    check_stability,
    exponential_path,
    fit_line,
    trapezoid_sums,
)
from greyfast.kernels.fallback.grey.form import Sample, background, phi, psi
from greyfast.kernels.fallback.runtime import helper, stopped
from greyfast.panel import Floats

# a, level, squared error, and the sums of f f, f g and g g
State = tuple[float, float, float, float, float, float]


_HIGHEST = 2 - 1e-9


@helper
def _clamp(a: float) -> float:
    return -1.0 if a < -1 else _HIGHEST if a > _HIGHEST else a


@helper
def _shape(accumulated: bool, a: float, k: int) -> tuple[float, float]:
    """The response's shape f at step k, and its derivative g by a."""
    if accumulated:
        curve = psi(-a * k)
        mean = 1 - a * k * curve
        return mean * k, (curve - mean) * k * k
    f = math.exp(a * (1 - k))
    return f, f * (1 - k)


@helper
def _measure(accumulated: bool, targets: Floats, a: float, level: float) -> State:
    error = ff = fg = gg = 0.0
    for k in range(1, targets.size):
        f, g = _shape(accumulated, a, k)
        error += (level * f - targets[k]) ** 2
        ff, fg, gg = ff + f * f, fg + f * g, gg + g * g
    return a, level, error, ff, fg, gg


@helper
def _with_best_level(accumulated: bool, targets: Floats, a: float) -> State:
    ff = fy = 0.0
    for k in range(1, targets.size):
        f, _ = _shape(accumulated, a, k)
        ff, fy = ff + f * f, fy + f * targets[k]
    return _measure(accumulated, targets, a, fy / ff)


@helper
def _train(accumulated: bool, targets: Floats, state: State, rate: float) -> State:
    a, level, _, ff, fg, gg = state
    pivot = fg / ff
    level_rate, a_rate = rate / ff, rate / (level * (gg - pivot * fg))
    for k in range(1, targets.size):
        f, g = _shape(accumulated, a, k)
        miss = level * f - targets[k]
        moved = _clamp(a - a_rate * miss * (g - pivot * f))
        a, level = moved, (level - level_rate * miss * f) * math.exp(pivot * (a - moved))
    return _measure(accumulated, targets, a, level)


@helper
def fit_neural(sample: Sample, learning_rate: float, fitted: Floats) -> int:
    x, accumulated = sample.x, sample.spec.accumulated
    status = fit_line(trapezoid_sums(x), x[0], fitted)
    targets = x
    if accumulated:
        targets = sample.work[: x.size]
        background(x, 1.0, targets[1:])

    start = _clamp(fitted[0])
    best = _measure(accumulated, targets, start, fitted[1] * (1.0 if accumulated else phi(-start)))
    size = 0.25 / x.size
    while size < 3 and sample.spec.epochs and not stopped(sample.task):
        for a in -size, size:
            rung = _with_best_level(accumulated, targets, _clamp(a))
            best = rung if rung[2] < best[2] * (1 - 1e-6) else best
        size *= 1.5

    rate = learning_rate if status == 0 and best[2] > 0 else 0.0
    for _ in range(sample.spec.epochs):
        if rate <= learning_rate * 1e-3 or stopped(sample.task):
            break
        trained = _train(accumulated, targets, best, rate)
        rate = min(rate * 1.25, learning_rate) if trained[2] < best[2] * (1 - 1e-5) else rate / 2
        best = trained if trained[2] < best[2] else best
    status = status if -1 < best[0] < _HIGHEST else check_stability(fitted[0], status)
    fitted[0], fitted[1] = best[0], best[1] / (1.0 if accumulated else phi(-best[0]))
    return status


neural_path = exponential_path
