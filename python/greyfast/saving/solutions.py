"""What each kind of forecaster learns, and how it is put back on its grid without fitting."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from greyfast.data.grid import Grid
from greyfast.models.autogrey.model import AutoGrey
from greyfast.models.baselines import Drift, Naive
from greyfast.models.combining.fourier import Fourier, _Harmonic
from greyfast.models.combining.hybrid import Correction, Hybrid
from greyfast.models.combining.lagged import Lagged, _Autoregression
from greyfast.models.combining.rolling import Rolling, _Refitted
from greyfast.models.combining.wrapper import Wrapper
from greyfast.models.grey.engine import EngineModel, GreySolution
from greyfast.models.grey.fractional import FGM11
from greyfast.pipeline.forecaster import Forecaster
from greyfast.pipeline.solution import Solution, Solver
from greyfast.saving.record import Record, Tree
from greyfast.saving.regressors import pack_trained, unpack_trained
from greyfast.status import Code


def pack_solution(model: Solver, solution: Any) -> Tree:
    match model:
        case EngineModel():
            return {"coefficients": solution._coefficients, "status": solution.status}
        case Lagged():
            return pack_trained(solution._trained)
        case Rolling():
            return pack_solution(model.base, solution.base)
        case Hybrid():
            base = pack_solution(model.base, solution.base)
            return {"base": base, "correction": _pack_correction(model, solution)}
        case AutoGrey() | Naive() | Drift():
            return {}
    raise TypeError(f"cannot save what {model.name} has learnt: pickle the fit")


def _pack_correction(model: Hybrid, solution: Any) -> Tree:
    match model.correction:
        case Forecaster() as correction:
            return pack_solution(correction, solution._correction._solution)
        case Fourier():
            return {str(rows): each for rows, each in solution._coefficients.items()}
    return {}  # a Markov chain counts its moves whenever it is used


@dataclass(frozen=True, repr=False)
class _Recalled(Wrapper):
    """Stands in for `base` while a fit is built, and reads what that would have had to learn."""

    learnt: Record

    def _solve(self, grid: Grid) -> Solution:
        return _unpack_solution(self.base, grid, self.learnt)


def recalling(model: Forecaster, learnt: Record) -> Forecaster:
    return _Recalled(model, learnt, alias=model.name)


def _unpack_solution(model: Forecaster, grid: Grid, record: Record) -> Solution:
    match model:
        case EngineModel():
            return _unpack_grey(model, grid, record)
        case Lagged():
            trained, inputs = unpack_trained(record), model.lags + grid.drivers.shape[1]
            shapes = trained.scaling.x_center.shape, trained.scaling.y_center.shape[1]
            record.require(shapes == ((grid.series.row_count, inputs), 1), "scaling")
            return _Autoregression(grid, model, trained)
        case Rolling():
            return _Refitted(_unpack_solution(model.base, grid, record), model)
        case Hybrid():
            return _unpack_hybrid(model, grid, record)
        case AutoGrey() | Naive() | Drift():
            return model._solve(grid)
    raise ValueError(f"{model.name} is not a model that can have been saved")


def _unpack_grey(model: EngineModel, grid: Grid, record: Record) -> Solution:
    if isinstance(model, FGM11):
        model._refuse_long(grid.series)
    count, width = grid.series.row_count, model._spec(grid.drivers.shape[1]).coefficients
    coefficients = record.array("coefficients", np.float64, count, width)
    status = record.indices("status", np.uint8, len(Code), count)
    return GreySolution(model, grid, coefficients, status)


def _unpack_hybrid(model: Hybrid, grid: Grid, record: Record) -> Solution:
    base, correction = recalling(model.base, record.part("base")), model.correction
    learnt = record.part("correction")
    if isinstance(correction, Forecaster):
        correction = recalling(correction, learnt)
    elif isinstance(correction, Fourier):
        correction = _RecalledFourier(correction, learnt)
    return replace(model, base=base, correction=correction)._solve(grid)


@dataclass(frozen=True, repr=False)
class _RecalledFourier(Correction):
    model: Fourier
    learnt: Record

    @property
    def _fewest_residuals(self) -> int:
        return self.model._fewest_residuals

    def _correct(self, base: Solution, warm_up: int) -> Solution:
        solution = _Harmonic(base, self.model, max(warm_up, 1), {})
        for rows, members, _ in solution._by_length():
            terms = self.model._basis(rows, np.arange(1)).shape[1]
            known = self.learnt.array(str(rows), np.float64, members.size, terms)
            solution._coefficients[rows] = known
        return solution
