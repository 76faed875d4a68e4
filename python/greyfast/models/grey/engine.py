"""The Python side of the grey engine. A model is a form of it, and names for the form's numbers."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from greyfast.data.drivers import as_panel_of
from greyfast.data.grid import Grid
from greyfast.data.readings import Arranged
from greyfast.kernels import grey as kernels
from greyfast.kernels.grey import NO_DRIVERS, Form, GreySpec
from greyfast.limits import check_choice
from greyfast.panel import Bools, Codes, Floats, Panel
from greyfast.pipeline.forecaster import Forecaster
from greyfast.pipeline.results import Outputs
from greyfast.pipeline.solution import Solution
from greyfast.record import Record, Tree
from greyfast.status import Code

# A rate of decay below this is rounding, and promises no final value.
LEAST_DECAY = 1e-9


class GreySolution(Solution):
    """`columns` are the form's coefficients, which are in units of `unit`."""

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
        a = self._model._development(self)
        return super().development() if a is None else a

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
        spec = self._model._spec(grid.drivers.shape[1])
        return kernels.path(spec, grid.series, _drivers_of(grid), self._coefficients, future)


def _drivers_of(grid: Grid) -> Panel:
    return as_panel_of(grid.drivers, grid.series) if grid.drivers.shape[1] else NO_DRIVERS


@dataclass(frozen=True, repr=False)
class EngineModel(Forecaster):
    _form: ClassVar[Form]
    _coefficients: ClassVar[int]  # of the form, with no drivers
    _breakdown: ClassVar[Code] = Code.OVERFLOW

    @abstractmethod
    def _params(self, fit: GreySolution) -> dict[str, Floats]: ...

    def _settings(self) -> tuple[float, int]:
        """The form's parameter and variant."""
        return 0.0, 0

    def _shortest(self, drivers: int) -> int:
        return 4

    def _limit(self, fit: GreySolution) -> Floats:
        return np.full(fit.unit.size, np.nan)

    def _development(self, fit: GreySolution) -> Floats | None:
        return None

    def _curve(self, fit: GreySolution, steps: Panel) -> Floats | None:
        """The values at any steps, where a closed form is at hand."""
        return None

    def _spec(self, drivers: int) -> GreySpec:
        parameter, variant = self._settings()
        return GreySpec(
            int(self._form),
            self._shortest(drivers),
            self._coefficients + drivers + 1,
            self._accumulated,
            parameter,
            variant,
            drivers,
            int(self._breakdown),
        )

    def _solve(self, grid: Grid) -> Solution:
        spec = self._spec(grid.drivers.shape[1])
        return GreySolution(self, grid, *kernels.fit(spec, grid.series, _drivers_of(grid)))

    def _restore(self, grid: Grid, learnt: Record) -> Solution:
        count, width = grid.series.row_count, self._spec(grid.drivers.shape[1]).coefficients
        coefficients = learnt.array("coefficients", np.float64, count, width)
        status = learnt.indices("status", np.uint8, len(Code), count)
        return GreySolution(self, grid, coefficients, status)

    def _solve_readings(self, grid: Grid, readings: Panel, times: Floats) -> Solution:
        """Fits the readings as they were taken, with a number for each that tells their times."""
        spec = self._spec(0)._replace(drivers=1)
        return GreySolution(self, grid, *kernels.fit(spec, readings, readings.like(times)))

    def _forecast_regular(self, data: Arranged, out: Outputs) -> bool:
        kernels.forecast(self._spec(0), data.series.tail(self.window), out.values, out.status)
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
