"""The default forecaster."""

from dataclasses import dataclass

import numpy as np

from greyfast.data.grid import Grid
from greyfast.data.readings import Arranged
from greyfast.kernels import ensemble as kernels
from greyfast.limits import MAX_SEASON, check_integer
from greyfast.panel import Floats, Ints
from greyfast.pipeline.forecaster import Forecaster
from greyfast.pipeline.intervals import bands_from_misses
from greyfast.pipeline.results import Outputs
from greyfast.pipeline.solution import Solution

_OWN_ORIGINS = 12
_SURE = 0.9  # the weight from which the saturating member speaks for the ensemble


@dataclass(frozen=True, repr=False)
class AutoGrey(Forecaster):
    """An ensemble of level, drift and grey members, weighted by their errors on the series so far.

    It forecasts every series that has a finite reading, and never explodes. `fit.params` holds
    each member's weight, and its fitted values are its forecasts one step ahead.

    Args:
        season_length: The number of steps in a seasonal cycle; 1 turns seasons off. By default it
            comes from the calendar of the times, and is 1 without one.
    """

    season_length: int | None = None

    _warm_up = 1

    def _check(self) -> None:
        if self.season_length is not None:
            check_integer("season_length", self.season_length, 1, MAX_SEASON)

    def _shortest(self, drivers: int) -> int:
        return 1

    def _solve(self, grid: Grid) -> Solution:
        return _Weighted(grid, self._periods(grid.seasons()))

    def _forecast_regular(self, data: Arranged, out: Outputs) -> bool:
        series, periods = data.series.tail(self.window), self._periods(data.seasons())
        if out.levels and self._own_bands:
            misses = kernels.misses(series, periods, _OWN_ORIGINS, out.values, out.status)
            bands_from_misses(series, misses, None, out)
        else:
            kernels.forecast(series, periods, out.values, out.status)
        return True

    @property
    def _own_bands(self) -> bool:
        return self.window is None  # a window would have to slide

    def _own_misses(self, data: Arranged) -> Floats | None:
        if not self._own_bands:
            return None
        out, periods = Outputs.empty(data.row_count, 0), self._periods(data.seasons())
        return kernels.misses(data.series, periods, _OWN_ORIGINS, out.values, out.status)

    def _periods(self, seasons: Ints | None) -> Ints:
        if self.season_length or seasons is None or seasons.size == 0:
            return np.array([self.season_length or 1], np.int64)
        return seasons[:1] if (seasons == seasons[0]).all() else seasons


class _Weighted(Solution):
    """It keeps nothing, since one pass over a series costs little more than reading a state."""

    bounded = True

    def __init__(self, grid: Grid, periods: Ints) -> None:
        super().__init__(grid)
        self._inputs = grid.series, periods

    def params(self) -> dict[str, Floats]:
        *weights, _, period = kernels.facts(*self._inputs).T
        names = (f"weight_{member}" for member in kernels.MEMBERS)
        return {**dict(zip(names, weights, strict=True)), "season_length": period}

    def limit(self) -> Floats:
        *_, saturation, final, period = kernels.facts(*self._inputs).T
        low, high = self.grid.extent[self.grid.rows].T
        final[((low >= 0) & (final < 0)) | ((high <= 0) & (final > 0))] = 0  # as the forecast is
        settles = (saturation >= _SURE) & (period == 1)
        return np.where(low == high, low, np.where(settles, final, np.nan))

    def fitted(self) -> Floats:
        return kernels.fitted(*self._inputs)

    def ahead(self, h: int) -> Floats:
        values = np.empty((self.status.size, h))
        kernels.forecast(*self._inputs, values, np.empty_like(self.status))
        return values
