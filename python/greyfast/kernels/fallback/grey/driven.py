"""GM(1,N) and GMC(1,N). Their coefficients are x(1), a, a b for each driver and, for GMC, u."""

import math

from greyfast.kernels.fallback.grey.form import (
    Run,
    Sample,
    background,
    difference,
    least_squares,
    phi,
)
from greyfast.kernels.fallback.runtime import dot, helper
from greyfast.panel import Floats
from greyfast.status import Code


@helper
def _regress(sample: Sample, alpha: float, intercept: bool, fitted: Floats) -> int:
    x, work, rows, count = sample.x, sample.work, sample.x.size - 1, sample.spec.drivers
    background(x, 0.5, work)
    for k in range(rows):
        work[k], work[(count + 1) * rows + k] = -(work[k] + x[0]), x[k + 1]
    for i in range(count):
        total = sample.drivers[i]
        for k in range(rows):
            driver = sample.drivers[(k + 1) * count + i]
            work[(i + 1) * rows + k] = total + alpha * driver
            total += driver
    fitted[0] = x[0]
    dependent = least_squares(work, count + 1, rows, intercept, fitted[1:])
    return Code.COLLINEAR.value if dependent else Code.OK.value


@helper
def _push(run: Run, fitted: Floats, k: int) -> float:
    return dot(fitted[2:], run.drivers[k * run.spec.drivers :], run.spec.drivers)


@helper
def fit_driven(sample: Sample, unused: float, fitted: Floats) -> int:
    return _regress(sample, 1.0, False, fitted)


@helper
def driven_path(run: Run, fitted: Floats, out: Floats) -> None:
    a, total = fitted[1], 0.0
    for s in range(out.size):
        total += _push(run, fitted, s)
        out[s] = fitted[0] * math.exp(-a * s) + total * s * phi(-a * s)
    difference(out)


@helper
def fit_convolution(sample: Sample, unused: float, fitted: Floats) -> int:
    return _regress(sample, 0.5, True, fitted)


@helper
def convolution_path(run: Run, fitted: Floats, out: Floats) -> None:
    decay, half = math.exp(-fitted[1]), math.exp(-fitted[1] / 2)
    early, late = (half, half) if run.spec.midpoint else (decay, 1.0)
    out[0], force = fitted[0], fitted[2 + run.spec.drivers] + _push(run, fitted, 0)
    for k in range(1, out.size):
        before, force = force, force + _push(run, fitted, k)
        out[k] = decay * out[k - 1] + (early * before + late * force) / 2
    difference(out)
