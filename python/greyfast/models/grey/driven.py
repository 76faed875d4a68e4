"""The grey models with drivers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from greyfast.kernels.grey import Form, GreySpec
from greyfast.limits import check_choice
from greyfast.models.grey.engine import GreyModel, GreySolution
from greyfast.panel import Floats, Panel


@dataclass(frozen=True, repr=False)
class _Driven(GreyModel):
    """A model with a coefficient b for each driver."""

    def _params(self, fit: GreySolution) -> dict[str, Floats]:
        b = fit.columns[2 : 2 + fit.grid.drivers.shape[1]]
        return {"a": fit.columns[1], "b": (b * fit.unit).T}

    def _equations(self, params: Mapping[str, Any]) -> list[str]:
        terms = [f"{b:+.6g} U{i}" for i, b in enumerate(params["b"], 1)]
        terms += [f"{params['u']:+.6g}"] if "u" in params else []
        return [f"dX/dt {params['a']:+.6g} X = {' '.join(terms)}, where U accumulates a driver"]


@dataclass(frozen=True, repr=False)
class GM1N(_Driven):
    """GM(1,N): x(k) + a z(k) = the sum of b U(k) over the accumulated drivers U.

    Its textbook response treats that sum as constant, so it can fit badly; `GMC1N` does not.
    """

    _form = Form.DRIVEN


@dataclass(frozen=True, repr=False)
class GMC1N(_Driven):
    """GMC(1,N), which adds a constant u to GM(1,N) and solves its equation by convolution.

    Args:
        quadrature: The rule for the convolution: "trapezoid" or "midpoint".
    """

    quadrature: str = "trapezoid"

    _form = Form.CONVOLUTION

    def _check(self) -> None:
        super()._check()
        check_choice("quadrature", self.quadrature, ("trapezoid", "midpoint"))

    def _spec(self, series: Panel, drivers: int) -> GreySpec:
        return super()._spec(series, drivers)._replace(midpoint=bool(self.quadrature == "midpoint"))

    def _params(self, fit: GreySolution) -> dict[str, Floats]:
        return {**super()._params(fit), "u": fit.columns[-1] * fit.unit}
