"""The kernel of AutoGrey; see cpp/grey/ensemble.hpp."""

import numpy as np

from greyfast.kernels.launch import launch
from greyfast.panel import NO_OFFSETS, Codes, Floats, Ints, Panel

MEMBERS = (
    "last",
    "smoothed",
    "drift",
    "smoothed_drift",
    "recent_drift",
    "last_change",
    "grey_growth",
    "grey_saturation",
)

_NOT_WANTED = np.empty((0, 0))
_NO_SERIES = Panel(np.empty(0), NO_OFFSETS, 0, 0)


def forecast(series: Panel, periods: Ints, out: Floats, status: Codes) -> None:
    """`periods` has the length of the season for each series, or for all."""
    _run(series, periods, out, status)


def facts(series: Panel, periods: Ints) -> Floats:
    """Each member's weight, the saturating member's final value and the period that was used."""
    out = np.empty((series.row_count, len(MEMBERS) + 2))
    _run(series, periods, facts=out)
    return out


def misses(series: Panel, periods: Ints, origins: int, forecast: Floats, status: Codes) -> Floats:
    """Forecasts, and gives the errors from the last so many origins as `series.band` takes them."""
    out = np.empty((series.row_count, 2 * origins))
    _run(series, periods, forecast, status, misses=out)
    return out


def fitted(series: Panel, periods: Ints) -> Floats:
    out = series.like(np.empty(series.values.size))
    _run(series, periods, fitted=out)
    return out.values


def _run(
    series: Panel,
    periods: Ints,
    forecast: Floats | None = None,
    status: Codes | None = None,
    facts: Floats = _NOT_WANTED,
    misses: Floats = _NOT_WANTED,
    fitted: Panel = _NO_SERIES,
) -> None:
    if forecast is None:
        forecast, status = np.empty((series.row_count, 0)), np.empty(series.row_count, np.uint8)
    cost = 15 * series.values.size + 3 * forecast.size
    launch(
        "ensemble", series.row_count, cost, series, periods, forecast, facts, misses, fitted, status
    )
