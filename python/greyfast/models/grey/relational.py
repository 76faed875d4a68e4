"""Grey relational analysis: how closely each candidate series follows a reference."""

from typing import Any

import numpy as np

from greyfast.data.arrays import as_floats
from greyfast.limits import check_choice, check_number
from greyfast.panel import Floats
from greyfast.pipeline.diagnostics import absolute_degree


def relational_degree(
    reference: Any,
    candidates: Any,
    kind: str = "deng",
    normalize: str = "mean",
    rho: float = 0.5,
    *,
    theta: float = 0.5,
) -> Any:
    """The degree, from 0 to 1, of each candidate's relation to the reference.

    Args:
        reference: One series, shaped (n,), or m of them, shaped (m, n).
        candidates: A series in each row: (c, n), or (m, c, n) for each reference to have its own.
        kind: "deng" compares distances, and depends on which other candidates are present.
            "absolute" compares the areas under the curves, and depends on their units. "relative"
            does so after dividing each series by its first value, and "synthetic" mixes the two.
        normalize: For "deng": divide by the "mean" or the "initial" value, "minmax", or "none".
        rho: For "deng": the distinguishing coefficient.
        theta: For "synthetic": the weight of the absolute degree.

    Returns:
        A degree for each candidate, with a leading axis for m references.
    """
    check_choice("kind", kind, ("deng", "absolute", "relative", "synthetic"))
    check_choice("normalize", normalize, ("mean", "initial", "minmax", "none"))
    rho, theta = check_number("rho", rho, 1e-300, 1), check_number("theta", theta, 0, 1)
    target, given = as_floats("reference", reference), as_floats("candidates", candidates)
    if not (
        1 <= target.ndim <= 2
        and 1 <= given.ndim <= 3
        and given.size
        and target.shape[-1] == given.shape[-1] > 1
    ):
        raise ValueError(
            "reference and each row of candidates must be series of one length, at least 2, but "
            f"they are shaped {target.shape} and {given.shape}"
        )
    if given.ndim == 3 and target.shape[:-1] not in ((), given.shape[:1]):
        raise ValueError(f"{len(target)} references do not match {len(given)} sets of candidates")
    if not (np.isfinite(target).all() and np.isfinite(given).all()):
        raise ValueError("relational degrees need finite readings, with none missing")

    pair = target[..., None, :], np.atleast_2d(given)
    if kind == "deng":
        distance = np.abs(np.subtract(*(_normalized(series, normalize) for series in pair)))
        low, high = distance.min((-2, -1), keepdims=True), distance.max((-2, -1), keepdims=True)
        slack = np.where(high > 1e-10 * (normalize != "none"), rho * high, 1)
        degrees = ((low + slack) / (distance + slack)).mean(axis=-1)
    else:
        share = {"absolute": 1, "relative": 0, "synthetic": theta}[kind]
        degrees = sum(
            weight * absolute_degree(*(_area(_normalized(series, how)) for series in pair))
            for weight, how in ((share, "none"), (1 - share, "initial"))
            if weight
        )
    return degrees[..., 0][()] if given.ndim == 1 else degrees


def _area(series: Floats) -> Floats:
    """The area between a curve and its first value."""
    area: Floats = np.asarray(np.trapezoid(series - series[..., :1]))
    return area


def _normalized(series: Floats, how: str) -> Floats:
    if how == "none":
        return series
    if how == "minmax":
        series = series - series.min(axis=-1, keepdims=True)
        divisor, name = series.max(axis=-1, keepdims=True), "range"
    elif how == "mean":
        divisor, name = series.mean(axis=-1, keepdims=True), "mean"
    else:
        divisor, name = series[..., :1], "first value"
    if (np.abs(divisor) <= 1e-14 * np.abs(series).max(axis=-1, keepdims=True)).any():
        raise ValueError(f"a series cannot be divided by its {name}, which is 0")
    normalized: Floats = series / divisor
    return normalized
