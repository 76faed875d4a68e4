"""Forecasts one piece of a batch: by the model's own kernel where it can, else the general way."""

import numpy as np

from greyfast.data.horizon import Horizon
from greyfast.data.readings import Arranged, Readings
from greyfast.panel import Bools, Codes, Floats, Panel
from greyfast.pipeline.batch import BatchSolution
from greyfast.pipeline.solution import Solver
from greyfast.status import Code

_GLANCE = 1024


def forecast_piece(
    model: Solver, piece: Readings, data: Arranged, horizon: Horizon, out: Floats, status: Codes
) -> None:
    irregular = ~horizon.regular(data) if data.timeline else np.False_
    if (
        irregular.all()
        or looks_gappy(data.series)
        or not model._forecast_arranged(data, out, status)
    ):
        out[:], status[:] = BatchSolution(model, data).forecast(horizon)
        return
    gappy = status == Code.NOT_FINITE.value
    redo(model, piece, horizon, out, status, gappy | irregular if data.timeline else gappy)


def looks_gappy(series: Panel) -> bool:
    """Whether trying the model's own kernel would mostly be wasted. Only speed is at stake."""
    values = series.values
    return values.size > _GLANCE and 50 * int(np.isnan(values[:_GLANCE]).sum()) > _GLANCE


def redo(
    model: Solver, readings: Readings, horizon: Horizon, out: Floats, status: Codes, marked: Bools
) -> None:
    """Sends the series that a model's own kernel could not take along the general path."""
    if (rows := np.flatnonzero(marked)).size:
        solved = BatchSolution(model, readings.take(rows).arrange())
        out[rows], status[rows] = solved.forecast(horizon.take(rows))
