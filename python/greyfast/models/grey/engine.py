"""The Python side of the grey engine. A model is a form of it, and names for the form's numbers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from greyfast.data.drivers import as_panel_of
from greyfast.data.grid import Grid
from greyfast.data.readings import Arranged
from greyfast.data.time.timing import Timing
from greyfast.kernels import grey as kernels
from greyfast.kernels.grey import Form, GreySpec
from greyfast.limits import check_choice
from greyfast.panel import NO_SERIES, Bools, Codes, Floats, Panel
from greyfast.pipeline.forecaster import Forecaster
from greyfast.pipeline.results import Outputs
from greyfast.pipeline.solution import DriverUse, Solution
from greyfast.record import Record, Tree
from greyfast.status import Code

# A rate of decay below this is rounding, and promises no final value.
LEAST_DECAY = 1e-9


class GreySolution(Solution):
    """A form fitted to each series. `columns` are its coefficients, in units of `unit`."""

    def __init__(self, model: EngineModel, grid: Grid, coefficients: Floats, status: Codes) -> None:
        super().__init__(grid, status)
        self._model, self._coefficients, self.breakdown = model, coefficients, model._breakdown
        self.columns, self.unit = coefficients.T[:-1], coefficients[:, -1]

    def learnt(self) -> Tree:
        return {"coefficients": self._coefficients, "status": self.status}

    def params(self) -> dict[str, Floats]:
        return self._model._params(self)

    def limit(self) -> Floats:
        # Constant data have no rate of decay to go by.
        low, high = self.grid.extent[self.grid.rows].T
        level = (low == high) & (np.abs(self.ahead(1)[:, 0] - low) <= self.grid.rounding)
        return np.where(level, low, self._model._limit(self))

    def development(self) -> Floats:
        return self._model._development(self)

    def anchor(self) -> Floats:
        return self.grid.series.like(self.fitted()).last

    def fitted(self) -> Floats:
        return self._path(None)

    def ahead(self, h: int) -> Floats:
        return self._path(self.future(h)).reshape(-1, h)

    def at(self, steps: Panel) -> Floats:
        values = self._model._curve(self, steps)
        return super().at(steps) if values is None else np.where(steps.values < 0, np.nan, values)

    def _path(self, future: Floats | None) -> Floats:
        grid = self.grid
        spec = self._model._spec(grid.series, grid.drivers.shape[1])
        return kernels.path(spec, grid.series, _drivers_of(grid), self._coefficients, future)


def _drivers_of(grid: Grid) -> Panel:
    return as_panel_of(grid.drivers, grid.series) if grid.drivers.shape[1] else NO_SERIES


@dataclass(frozen=True, repr=False)
class EngineModel(Forecaster):
    """A model that is a form of the engine."""

    _form: ClassVar[Form]
    _printed: ClassVar[str]  # the fitted model's lines, with a field for each parameter
    _breakdown: ClassVar[Code] = Code.OVERFLOW

    @abstractmethod
    def _params(self, fit: GreySolution) -> dict[str, Floats]: ...

    def _equations(self, params: Mapping[str, Any]) -> list[str]:
        return self._printed.format_map(params).splitlines()

    def _parameter(self) -> float:
        """The form's one real setting. NaN asks for it to be searched."""
        return 0.0

    @property
    def _driver_use(self) -> DriverUse:
        return DriverUse.REQUIRED if self._form.driven else DriverUse.NONE

    def _shortest(self, drivers: int) -> int:
        return self._form.coefficients + max(drivers, 1) if self._form.driven else 4

    def _limit(self, fit: GreySolution) -> Floats:
        return np.full(fit.unit.size, np.nan)

    def _development(self, fit: GreySolution) -> Floats:
        return np.full(fit.unit.size, np.nan)

    def _curve(self, fit: GreySolution, steps: Panel) -> Floats | None:
        """The values at any steps, where a closed form is at hand."""
        return None

    def _spec(self, series: Panel, drivers: int) -> GreySpec:
        """The engine's settings. A form that cannot take these series refuses them here."""
        return GreySpec(
            int(self._form),
            self._shortest(drivers),
            self._form.coefficients + drivers + 1,
            self._accumulated,
            self._parameter(),
            drivers,
            int(self._breakdown),
        )

    def _solve(self, grid: Grid) -> Solution:
        spec = self._spec(grid.series, grid.drivers.shape[1])
        return GreySolution(self, grid, *kernels.fit(spec, grid.series, _drivers_of(grid)))

    def _restore(self, grid: Grid, learnt: Record) -> Solution:
        count, width = (
            grid.series.row_count,
            self._spec(grid.series, grid.drivers.shape[1]).coefficients,
        )
        coefficients = learnt.array("coefficients", np.float64, count, width)
        status = learnt.indices("status", np.uint8, len(Code), count)
        return GreySolution(self, grid, coefficients, status)

    def _solve_readings(self, grid: Grid, readings: Panel, times: Floats) -> Solution:
        """Fits the readings as they were taken, with a number for each that tells their times."""
        spec = self._spec(grid.series, 0)._replace(drivers=1)
        return GreySolution(self, grid, *kernels.fit(spec, readings, readings.like(times)))

    @property
    def _timing(self) -> Timing:
        return Timing.ELAPSED

    def _forecast_regular(self, data: Arranged, out: Outputs) -> bool:
        if self._form.driven:
            return False
        kernels.forecast(
            self._spec(data.series, 0), data.series.tail(self.window), out.values, out.status
        )
        return True


@dataclass(frozen=True, repr=False)
class GreyModel(EngineModel):
    """Every grey model takes `accumulated=`: True says that the data already are the running sums,
    as total settlement is. Its fitted values and forecasts then are too."""

    accumulated: bool = field(default=False, kw_only=True)

    def _check(self) -> None:
        if self.accumulated is not False:
            check_choice("accumulated", self.accumulated, (True, False))

    @property
    def _accumulated(self) -> bool:
        return bool(self.accumulated)

    def _settled(self, settles: Bools, total: Floats) -> Floats:
        """The limit, where the running sum settles at `total` and so its increments at 0."""
        return np.where(settles, total if self.accumulated else 0.0, np.nan)
