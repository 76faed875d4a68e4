"""Works out every figure of a report, for all series at once."""

from typing import NamedTuple

import numpy as np

from greyfast.data.horizon import DEFAULT_HORIZON, Horizon
from greyfast.data.readings import Readings
from greyfast.data.time.ticks import elapsed, is_missing, no_time
from greyfast.evaluation.backtest import Plan, backtest
from greyfast.evaluation.scores import score
from greyfast.frames.api import _drop_timeless
from greyfast.models.baselines import Drift, Naive
from greyfast.panel import Array, Bools, Floats, Ints, Panel
from greyfast.pipeline.batch import BatchSolution
from greyfast.pipeline.fit import Fit
from greyfast.pipeline.forecaster import Forecaster
from greyfast.pipeline.intervals import Levels
from greyfast.status import Code

RATE_READINGS = 5
BACKTEST_WINDOWS = 3
_GRADES = ("mape", "error_grade", "posterior_ratio", "small_error_probability", "grade")


class Paths(NamedTuple):
    """Finite values of each series, in time order. A series may have none."""

    values: Panel
    ticks: Array

    @staticmethod
    def of(values: Panel, ticks: Array) -> "Paths":
        keep = np.isfinite(values.values) & ~is_missing(ticks)
        return Paths(values.where(keep), ticks[keep])

    @property
    def ends(self) -> tuple[Floats, Floats, Array]:
        """Each series' first value, and its last value and time."""
        bounds, empty = self.values.bounds, self.values.lengths == 0
        first, last = np.where(empty, -1, bounds[:-1]), np.where(empty, -1, bounds[1:] - 1)
        values = np.append(self.values.values, np.nan)
        return values[first], values[last], np.append(self.ticks, no_time(self.ticks))[last]


class Figures:
    """A forecast with all that a report says about it, but for the threshold."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        readings: Readings,
        model: Forecaster,
        fallback: Forecaster | None,
        horizon: Horizon,
        levels: Levels,
    ) -> None:
        self.model, self.fallback, self.horizon, self.levels = model, fallback, horizon, levels
        self._readings, self._data = readings, readings.arrange()
        assert self._data.timeline is not None
        self.time_type, schedules = self._data.timeline.time_type, self._data.timeline.ticks
        ticks = self._typed(schedules.take(self._data.timeline.clock.schedule).values)
        self.past = Paths.of(self._data.series, ticks)
        self.first, self.last, self.last_time = self.past.ends

        self._fit = Fit(model, readings, self._data, "ragged", fallback)
        self.result, self.ticks = self._fit._predict(horizon, levels), self._ticks_of(horizon)
        _drop_timeless([self.result], self.ticks)
        values, _, bands = self.result
        self.lo, self.hi = np.full((2, *values.shape), np.nan) if bands is None else bands[0]
        self.replaced = np.zeros(readings.row_count, bool)
        self._rescue = self._find_rescue()

        # What describes the model is left out wherever the forecast is not the model's.
        own = np.where(np.isnan(values[:, 0]) | self.replaced, np.nan, 1)
        fitted = self._fit._solved.fitted() * self._data.series.spread(own)
        self.fitted: Floats = fitted[np.isfinite(self._data.series.values) & ~is_missing(ticks)]
        self.final_value: Floats = self._fit.limit * own
        self.params = {name: each * own for name, each in self._fit.params.items()}
        checks = self._fit._diagnose().per_series
        self.grades = {name: checks[name] * own for name in _GRADES}
        self.rate = _recent_slope(self.past, self.last, self.last_time) * self.time_type.per_day
        self.tested_steps, self.backtest = self._test()

    def further(self, steps: int) -> tuple[Floats, Array]:
        """The forecast and its times for so many steps, with no screening for wild values."""
        far = Horizon(steps)
        values, _ = self._fit._solved.ahead(far)
        if self._rescue:
            rows, solved = self._rescue
            values[self.replaced] = solved.ahead(far)[0][self.replaced[rows]]
        values[np.isnan(self.result.values[:, 0])] = np.nan
        return values, self._ticks_of(far)

    def _typed(self, ticks: Array) -> Array:
        """Times that need not be whole are floats, even where the readings' own are integers."""
        return ticks if self.time_type.whole else np.where(is_missing(ticks), np.nan, ticks)

    def _ticks_of(self, horizon: Horizon) -> Array:
        return self._typed(horizon.ticks(self._data))

    def _find_rescue(self) -> tuple[Ints, BatchSolution] | None:
        """Marks the series that got the fallback's forecast, and gives its fit to them."""
        values, report, _ = self.result
        rows = np.flatnonzero((report.codes != 0) & ~np.isnan(values[:, 0]))
        if self.fallback is None or rows.size == 0:
            return None
        solved = BatchSolution(self.fallback, self._readings.take(rows).arrange())
        usable: Bools = solved.forecast(self.horizon.take(rows))[1] <= Code.SUSPECT
        self.replaced[rows] = usable
        return rows, solved

    def _test(self) -> tuple[int, dict[str, Floats]]:
        """Holds out no more than a quarter of the usual series, so that the rest can be fitted."""
        wanted = self.horizon.h if self.horizon.at is None else DEFAULT_HORIZON
        steps = int(np.clip(np.median(self.past.values.lengths) // 4, 1, wanted))
        models, plan = [self.model, Naive(), Drift()], Plan.of(steps, BACKTEST_WINDOWS, 1)
        scores = score(backtest(models, self._readings, plan, self.fallback, self.levels))
        errors = dict(zip(("backtest_mae", "naive_mae", "drift_mae"), scores["mae"].T, strict=True))
        return steps, {**errors, "coverage": scores["coverage"][:, 0]}


def _recent_slope(past: Paths, last: Floats, last_time: Array) -> Floats:
    """The slope, per tick, of the least-squares line through each series' last few readings."""
    series = past.values
    recent = series.steps() >= series.spread(series.lengths - RATE_READINGS)
    owner = series.spread(np.arange(series.row_count))[recent]

    def total(values: Floats) -> Floats:
        return np.bincount(owner, values, series.row_count).astype(np.float64)

    x = elapsed(past.ticks[recent], last_time[owner])
    x -= (total(x) / np.minimum(series.lengths, RATE_READINGS))[owner]
    return total(x * (series.values[recent] - last[owner])) / total(x * x)
