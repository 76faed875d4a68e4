"""GM(2,1), with the coefficients a1, a2, c, X(n) - x(1) and x(1); and DGM(2,1), with a, b, x(1)."""

import math

from greyfast.kernels.fallback.grey.form import (
    Run,
    Sample,
    background,
    difference,
    least_squares,
    phi,
    psi,
)
from greyfast.kernels.fallback.runtime import helper
from greyfast.panel import Floats
from greyfast.status import Code


@helper
def _recurrence(a1: float, a2: float, basis: Floats) -> tuple[float, float, float]:
    """The trace, determinant and gain of one step. `basis` gets the free solution from 0, 1."""
    A = a1 * a1 / 4
    total = symmetric = power = factor = 1.0
    for j in range(2, 21):
        power *= A - a2
        symmetric = symmetric * A + power
        factor /= 2 * j * (2 * j - 1)
        total += symmetric * factor
    half = math.exp(-a1 / 2)
    det, gain = half * half, half * total
    trace = det + 1 - a2 * gain
    basis[0], basis[1] = 0.0, 1.0
    for s in range(2, basis.size):
        basis[s] = trace * basis[s - 1] - det * basis[s - 2]
    return trace, det, gain


@helper
def fit_second_order(sample: Sample, unused: float, fitted: Floats) -> int:
    x, work, rows = sample.x, sample.work, sample.x.size - 1
    w = work[rows:]
    background(x, 0.5, w)
    fitted[3], fitted[4] = w[rows - 1] + x[rows] / 2, x[0]
    for k in range(rows):
        work[k], w[k], w[rows + k] = -x[k + 1], -w[k], x[k + 1] - x[k]
    if least_squares(work, 2, rows, True, fitted):
        return Code.SINGULAR.value
    a1, a2 = fitted[0], fitted[1]
    if max(a1 * a1 / 4, abs(a1 * a1 / 4 - a2)) > 25:
        return Code.UNSTABLE.value
    _, det, _ = _recurrence(a1, a2, work[: rows + 1])
    node = abs(work[rows]) <= abs(work[rows - 1] * det) * 1e-9
    return Code.SINGULAR.value if node else Code.OK.value


@helper
def second_order_path(run: Run, fitted: Floats, out: Floats) -> None:
    last, basis = run.n - 1, run.work[: run.n]
    trace, det, gain = _recurrence(fitted[0], fitted[1], basis)
    push, later, earlier = fitted[2] * gain, fitted[3], 0.0
    for s in range(last, 0, -1):
        out[s] = later
        later -= push * basis[last - s]
    for s in range(1, last + 1):
        earlier = earlier * det + basis[s]
        out[s] = out[s] * (basis[s] / basis[last]) - push * earlier * (
            basis[last - s] / basis[last]
        )
    out[0] = 0
    for s in range(last + 1, out.size):
        out[s] = trace * out[s - 1] + (push - det * out[s - 2])
    difference(out)
    out[0] = fitted[4]


@helper
def fit_second_order_decay(sample: Sample, unused: float, fitted: Floats) -> int:
    x, work, rows = sample.x, sample.work, sample.x.size - 1
    for k in range(rows):
        work[k], work[rows + k] = -x[k + 1], x[k + 1] - x[k]
    fitted[2] = x[0]
    return Code.SINGULAR.value if least_squares(work, 1, rows, True, fitted) else Code.OK.value


@helper
def second_order_decay_path(run: Run, fitted: Floats, out: Floats) -> None:
    rate, first = -fitted[0], fitted[2]
    pull, growth = fitted[1] + rate * first, rate * phi(rate)
    out[0], out[1], change = first, first + pull * psi(rate), pull * phi(rate) ** 2
    for k in range(2, out.size):
        out[k] = out[k - 1] + change
        change += change * growth
