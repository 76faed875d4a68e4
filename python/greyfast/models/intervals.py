"""Prediction intervals for every forecaster, from its errors at the last few origins."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from greyfast.data.axis import Axis
from greyfast.data.drivers import Drivers, take_rows
from greyfast.data.horizon import Horizon
from greyfast.data.readings import Arranged, Readings, Times
from greyfast.data.windows import Windows
from greyfast.kernels import series as kernels
from greyfast.limits import MAX_LEVELS, check_number, check_size
from greyfast.models.piece import forecast_piece
from greyfast.models.solution import Model
from greyfast.panel import Floats, Ints

Levels = tuple[float, ...]

_USUAL_POWER = 0.6  # errors grow about as this power of the time ahead


def read_levels(level: Any) -> Levels:
    """One level or several, in percent."""
    if level is None:
        return ()
    given = list(level) if isinstance(level, Iterable) and np.ndim(level) else [level]  # type: ignore[arg-type]
    check_size("the number of levels", len(given), MAX_LEVELS)
    levels = tuple(check_number("level", each, 0, 100) for each in given)
    for each in levels:
        if not 1 <= each < 100:
            raise ValueError(f"level is in percent, from 1 to below 100 (such as 95), not {each:g}")
    return levels


@np.errstate(all="ignore")
def write_bands(
    model: Model, data: Arranged, horizon: Horizon, forecast: Floats, levels: Levels, out: Floats
) -> None:
    """`out` is shaped (levels, 2, series, h), for the lower and the upper bounds."""
    if not model._driver_use:
        data = data._replace(drivers=None)
    series = data.series
    plain = data.even()
    if not np.isfinite(series.values).all():
        plain &= series.where(np.isfinite(series.values)).lengths == series.lengths
    simple = plain & horizon.own_steps(data)
    if simple.all() and (model._window or series.longest) >= series.longest:
        known = Arranged(series, drivers=data.drivers, known_seasons=data.seasons())
        _write(model, known, forecast, None, levels, out)
        return

    out[:] = np.nan
    data, positions = data.within(model._window), horizon.positions(data)
    for is_plain in True, False:
        rows = np.flatnonzero((plain == is_plain) & ~np.isnan(forecast[:, 0]))
        if rows.size:
            known, end = _present(data, rows, timed=not is_plain)
            part = np.empty((len(levels), 2, rows.size, horizon.h))
            _write(model, known, forecast[rows], positions[rows] - end[:, None], levels, part)
            out[:, :, rows] = part


def _present(data: Arranged, rows: Ints, timed: bool) -> tuple[Arranged, Floats]:
    """Some of the series without their missing readings, and the position of each one's last."""
    series, seasons = data.series.take(rows), data.seasons()
    present = ~np.isnan(series.values)
    positions, drivers = data.positions().take(rows).where(present), None
    if data.drivers is not None:
        past = take_rows(data.drivers, data.series, rows)[present]
        drivers = Drivers(past, np.empty((rows.size, 0, data.driver_count)))
    times = Times(positions, Axis(), None, None) if timed else None
    seasons = None if seasons is None else seasons[rows]
    return Readings(series.where(present), times, drivers, seasons).arrange(), positions.last


def _write(
    model: Model,
    data: Arranged,
    forecast: Floats,
    steps: Floats | None,
    levels: Levels,
    out: Floats,
) -> None:
    misses = None if data.timeline else model._own_misses(data)
    misses = _misses_of_refits(model, data) if misses is None else misses
    for level, bounds in zip(levels, out, strict=True):
        kernels.band(data.series, misses, forecast, steps, level, bounds)


def _misses_of_refits(model: Model, data: Arranged) -> Floats:
    """The errors of the next two readings from each origin; NaN where the model fails."""
    origins = model._origins
    windows = Windows.before_the_end(data.series, np.arange(1, origins + 1))
    errors = windows.following(data.series.values, 2)
    for rows, readings, horizon in windows.tasks(data, 2):
        values, status = np.empty((readings.rows, 2)), np.empty(readings.rows, np.uint8)
        forecast_piece(model, readings, readings.arrange(), horizon, values, status)
        errors[rows] -= values
    if data.timeline:  # a reading after a long gap was harder to foresee
        timed, ticks = windows.on_schedules(data)
        gaps = timed.following(ticks, 2) - ticks[timed.start + timed.known - 1, None]
        errors /= np.maximum(gaps / (1, 2), 1) ** _USUAL_POWER
    if len(errors) < data.series.rows * origins:
        errors, found = np.full((data.series.rows * origins, 2), np.nan), errors
        errors[windows.series * origins + windows.left - 1] = found
    return errors.reshape(-1, 2 * origins)
