"""Forecasts the last readings of each series from those before them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from greyfast.data.horizon import read_h
from greyfast.data.readings import Arranged, Readings
from greyfast.data.windows import Windows
from greyfast.limits import MAX_LENGTH, MAX_WINDOWS, check_integer, check_size
from greyfast.panel import Codes, Floats, Ints, Panel
from greyfast.pipeline.intervals import Levels
from greyfast.pipeline.run import Forecast, empty_bands, forecast_batch
from greyfast.pipeline.solution import Solver
from greyfast.status import Code, Outcome


class Plan(NamedTuple):
    h: int
    held_out: Ints  # how many readings come after each cutoff, from the earliest cutoff on

    @staticmethod
    def of(h: int | None, n_windows: int, step_size: int) -> "Plan":
        count = check_integer("n_windows", n_windows, 1, MAX_WINDOWS)
        step = check_integer("step_size", step_size, 1, MAX_LENGTH)
        return Plan(read_h(h), read_h(h) + step * np.arange(count)[::-1])


class Backtest(NamedTuple):
    data: Arranged
    windows: Windows
    actual: Floats  # a row for each window
    results: list[Forecast]  # for each model: a row for each window, but a status for each series


def backtest(
    models: Sequence[Solver],
    readings: Readings,
    plan: Plan,
    fallback: Solver | None,
    levels: Levels,
) -> Backtest:
    check_size(
        "series times windows times horizon", readings.row_count * plan.held_out.size * plan.h
    )
    data = readings.arrange()
    faults = np.zeros(readings.row_count, np.uint8) if data.status is None else data.status
    readings.refuse_wrong_freq(faults)
    windows = Windows.before_the_end(data.series, plan.held_out)
    count, sound = windows.series.size, np.flatnonzero(faults[windows.series] == 0)

    values = np.empty((len(models), count, plan.h))
    bands = [empty_bands(levels, count, plan.h) for _ in models]
    codes = np.zeros((len(models), count), np.uint8)
    whole = sound.size == count
    for blank in () if whole else (values, *bands):
        if blank is not None:
            blank[:] = np.nan
    for part, heads, horizon in (windows if whole else windows.take(sound)).tasks(data, plan.h):
        rows = part if whole else sound[part]
        for i, found in enumerate(forecast_batch(models, heads, horizon, fallback, None, levels)):
            values[i, rows], codes[i, rows] = found.values, found.outcome.codes
            if (band := bands[i]) is not None:
                band[:, :, rows] = found.bands

    actual = windows.following(data.series.values, plan.h)
    faults = np.where(faults == 0, _unscorable(data.series, windows, actual, plan), faults)
    results = []
    for model, forecast, band, own in zip(models, values, bands, codes, strict=True):
        needed = model._shortest(data.driver_count) + int(plan.held_out[0])
        status = _per_series(windows, own, faults)
        replaced = _replaced(windows, own, forecast) if fallback else 0
        results.append(Forecast(forecast, Outcome(model.name, status, needed, replaced), band))
    return Backtest(data, windows, actual, results)


def _unscorable(series: Panel, windows: Windows, actual: Floats, plan: Plan) -> Codes:
    """Why a series cannot be fully tested, whatever the model."""
    status = np.zeros(series.row_count, np.uint8)
    if not np.isfinite(actual).all():
        status[:] = Code.NOTHING_HELD_OUT
        status[windows.series[~np.isnan(actual).all(axis=1)]] = Code.OK
        status[windows.series[np.isinf(actual).any(axis=1)]] = Code.INFINITE
    status[series.lengths <= plan.held_out[0]] = Code.TOO_SHORT
    return status


def _per_series(windows: Windows, codes: Codes, faults: Codes) -> Codes:
    """A failure in any window outranks a suspect forecast."""
    status, marked = faults.copy(), np.flatnonzero(codes)
    np.maximum.at(status, windows.series[marked], codes[marked])
    return status


def _replaced(windows: Windows, codes: Codes, forecast: Floats) -> int:
    return np.unique(windows.series[(codes != 0) & ~np.isnan(forecast[:, 0])]).size
