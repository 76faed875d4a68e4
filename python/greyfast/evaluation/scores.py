"""Measures of held-out accuracy, and the ranking of models by them."""

import numpy as np

from greyfast.evaluation.backtest import Backtest
from greyfast.kernels import series as kernels
from greyfast.panel import Array, Floats

METRICS = ("mae", "rmse", "smape", "mase", "coverage")

Scores = dict[str, Array]


@np.errstate(all="ignore")
def score(test: Backtest) -> Scores:
    """Each metric, shaped (series, models). It is NaN for a model that missed out any reading."""
    rows, owner = test.data.series.row_count, test.windows.series
    counted = ~np.isnan(test.actual)
    count = np.bincount(owner, counted.sum(axis=1), rows)
    scale, actual = _naive_error(test), test.actual

    def mean(values: Array) -> Floats:
        return np.divide(np.bincount(owner, np.where(counted, values, 0).sum(axis=1), rows), count)

    columns = []
    for forecast, _, bands in test.results:
        error, size = np.abs(forecast - actual), np.abs(forecast) + np.abs(actual)
        mae = mean(error)
        mae[np.isinf(mae)] = np.nan
        unit = np.where(mae > 0, mae, 1)  # squares of the errors themselves could overflow
        rmse = unit * np.sqrt(mean((error / unit[owner, None]) ** 2))
        smape = 200 * mean(np.where(size == 0, 0, error / size))
        covered = np.full(rows, np.nan)
        if bands is not None:
            covered = 100 * mean((bands[0, 0] <= actual) & (actual <= bands[0, 1]))
        columns.append(np.where(np.isnan(mae), np.nan, [mae, rmse, smape, mae / scale, covered]))
    return dict(zip(METRICS, np.stack(columns, axis=-1), strict=True))


def _naive_error(test: Backtest) -> Floats:
    """The mean change between the readings before each series' first cutoff; NaN if none."""
    windows, series = test.windows, test.data.series
    first = windows.take(np.flatnonzero(np.diff(windows.series, prepend=-1)))
    heads = kernels.copy_runs(series.values, first.start, first.known)
    if (missing := np.isnan(heads.values)).any():
        heads = heads.where(~missing)
    owner = heads.spread(first.series)
    within = owner[1:] == owner[:-1]
    changes = np.where(within, np.abs(np.diff(heads.values)), 0)
    total = np.bincount(owner[1:], changes, series.row_count)
    return np.where(total > 0, total / np.bincount(owner[1:], within, series.row_count), np.nan)


@np.errstate(all="ignore")
def tally(scores: Scores, naive: int) -> Floats:
    """For each model, the sum and the count of each score over the series, and then its failures.

    Where a model failed it is given the scores of the model at index `naive`, so that failing on
    the hard series cannot make it look good.
    """
    failed, totals = np.isnan(scores["mae"]), []
    for metric in METRICS:
        values = np.where(failed, scores[metric][:, naive, None], scores[metric])
        known = ~np.isnan(values) & ~failed[:, naive, None]
        totals += [np.where(known, values, 0).sum(axis=0), known.sum(axis=0)]
    return np.array([*totals, failed.sum(axis=0)])


@np.errstate(all="ignore")
def summarise(totals: Floats) -> Scores:
    """The mean scores and the failures in a tally, or in a sum of tallies."""
    means = dict(zip(METRICS, totals[:-1:2] / totals[1::2], strict=True))
    return {**means, "failed": totals[-1].astype(np.int64)}


def rank(scores: Scores, by: str, level: float) -> Array:
    """From 1 along the last axis. Ties share the better rank, and a model with no score is last."""
    loss = np.abs(scores[by] - level) if by == "coverage" else scores[by]
    if by == "mase":  # a flat history gives it no scale
        loss = np.where(np.isnan(loss).all(axis=-1, keepdims=True), scores["mae"], loss)
    loss = np.where(np.isnan(loss), np.inf, loss)
    ranks = np.ones(loss.shape, np.int64)
    for rival in np.moveaxis(loss, -1, 0):
        ranks += rival[..., None] < loss
    return np.where(np.isinf(loss), loss.shape[-1], ranks)
