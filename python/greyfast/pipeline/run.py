"""Forecasts a batch piece by piece, keeping nothing, and applies the fallback."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from greyfast.data.horizon import Horizon
from greyfast.data.readings import Readings
from greyfast.kernels.launch import progress
from greyfast.limits import check_size
from greyfast.panel import Array, Codes, Floats, Panel
from greyfast.pipeline.intervals import ROOM, Levels, forecast_with_bands
from greyfast.pipeline.piece import forecast_piece, looks_gappy, redo
from greyfast.pipeline.solution import Solver
from greyfast.status import Code, Outcome, present

_SMALL = 1 << 20


class Forecast(NamedTuple):
    values: Floats
    outcome: Outcome
    bands: Floats | None = None  # shaped (levels, 2, series, h), for the lower and upper bounds

    def deliver(self, single: bool, return_status: bool, level: Any = None) -> Any:
        """The answer to a call on arrays."""
        if single:
            self.outcome.raise_if_lost()
        parts: list[Any] = [self.values]
        if self.bands is not None:
            parts += list(self.bands.swapaxes(0, 1) if np.ndim(level) else self.bands[0])
        if single:
            parts = [part[..., 0, :] for part in parts]
        if return_status:
            parts.append(present(self.outcome.codes, single))
        return parts[0] if len(parts) == 1 else tuple(parts)


def columns_of(results: Sequence[Forecast], levels: Levels) -> dict[str, Floats]:
    """Each model's forecast and then its bounds from lowest to highest, for rising `levels`."""
    columns: list[tuple[str, Floats]] = []
    for values, outcome, bands in results:
        columns.append((outcome.model, values))
        if bands is not None:
            names = [f"{level:.15g}" for level in levels]
            lows = [(f"{outcome.model}-lo-{name}", bands[i, 0]) for i, name in enumerate(names)]
            columns += reversed(lows)
            columns += [(f"{outcome.model}-hi-{name}", bands[i, 1]) for i, name in enumerate(names)]
    if len(named := dict(columns)) < len(columns):
        raise ValueError("a model's name is also that of another's bound: change its alias=")
    return named


def empty_bands(levels: Levels, rows: int, h: int) -> Floats | None:
    check_size("series times horizon times levels", 2 * len(levels) * rows * h)
    return np.empty((len(levels), 2, rows, h)) if levels else None


def forecast_small(model: Solver, series: Panel | Array, h: int) -> tuple[Floats, Codes] | None:
    """Goes straight to the model's kernel, if it has one and the batch is a single piece.

    A batch's machinery costs as much as the forecasts of a few thousand short series.
    """
    if not isinstance(series, Panel) or series.values.size + series.row_count * h > _SMALL:
        return None
    if looks_gappy(series):
        return None
    values, status = np.empty((series.row_count, h)), np.empty(series.row_count, np.uint8)
    return (values, status) if model._forecast_regular(series, values, status) else None


def finish_small(model: Solver, series: Panel | Array, values: Floats, status: Codes) -> Forecast:
    """Completes `forecast_small` where some series are not "ok"."""
    readings, horizon = Readings(series), Horizon(values.shape[1])
    redo(model, readings, horizon, values, status, status == Code.NOT_FINITE.value)
    return finish(model, readings, horizon, None, values, status)


def forecast_batch(
    models: Sequence[Solver],
    readings: Readings,
    horizon: Horizon,
    fallback: Solver | None = None,
    ticks: Array | None = None,
    levels: Levels = (),
) -> list[Forecast]:
    """Gives each model's forecast, and writes the forecast's times to `ticks` if it is given."""
    values = [np.empty((readings.row_count, horizon.h)) for _ in models]
    status = [np.empty(readings.row_count, np.uint8) for _ in models]
    bands = [empty_bands(levels, readings.row_count, horizon.h) for _ in models]
    with progress("series") as advance:
        for rows in readings.pieces(horizon.h + (ROOM if levels else 0)):
            piece, ahead = readings.take(rows), horizon.take(rows)
            data = piece.arrange()
            if ticks is not None:
                ticks[rows] = ahead.ticks(data)
            for model, out, codes, band in zip(models, values, status, bands, strict=True):
                job = model, piece, data, ahead, out[rows], codes[rows]
                if band is None:
                    forecast_piece(*job)
                else:
                    forecast_with_bands(*job, levels, band[:, :, rows])
            advance(rows.stop / readings.row_count)
    readings.refuse_wrong_freq(status[0])
    return [
        finish(model, readings, horizon, fallback, out, codes, levels, band)
        for model, out, codes, band in zip(models, values, status, bands, strict=True)
    ]


def finish(
    model: Solver,
    readings: Readings,
    horizon: Horizon,
    fallback: Solver | None,
    values: Floats,
    status: Codes,
    levels: Levels = (),
    bands: Floats | None = None,
) -> Forecast:
    """Puts the fallback's forecast in place of each failed or suspect one, where it has one."""
    replaced = 0
    if fallback is not None and (rows := np.flatnonzero(status * (status != Code.WRONG_FREQ))).size:
        (second,) = forecast_batch(
            [fallback], readings.take(rows), horizon.take(rows), levels=levels
        )
        usable = second.outcome.codes <= Code.SUSPECT
        values[rows[usable]] = second.values[usable]
        if bands is not None and second.bands is not None:
            bands[:, :, rows[usable]] = second.bands[:, :, usable]
        replaced = int(usable.sum())
    shortest = model._shortest(readings.driver_count)
    return Forecast(values, Outcome(model.name, status, shortest, replaced), bands)
