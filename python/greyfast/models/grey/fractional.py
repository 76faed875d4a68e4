"""The grey model with a fractional accumulation."""

import math
from dataclasses import dataclass

from greyfast.kernels.grey import Form, GreySpec
from greyfast.limits import MAX_FGM_LENGTH, check_number, check_size
from greyfast.models.grey.engine import LEAST_DECAY, GreyModel, GreySolution
from greyfast.panel import Floats, Panel


@dataclass(frozen=True, repr=False)
class FGM11(GreyModel):
    """FGM(1,1): GM(1,1) on an accumulation of fractional order. Order 1 is GM(1,1), and a lower
    one gives the later readings more weight.

    Args:
        order: None searches 0.001 to 2, in steps of 0.001, for each series' least in-sample
            percentage error.
    """

    order: float | None = None

    _form = Form.FRACTIONAL
    _printed = "dY/dt {a:+.6g} Y = {b:.6g}, where Y accumulates x to order {order:g}"

    def _check(self) -> None:
        super()._check()
        if self.order is not None:
            check_number("order", self.order, 0, 10)

    def _parameter(self) -> float:
        return math.nan if self.order is None else float(self.order)

    def _spec(self, series: Panel, drivers: int) -> GreySpec:
        if self.window is None or self.window > MAX_FGM_LENGTH:
            check_size("the length for FGM11 (see window=)", series.longest, MAX_FGM_LENGTH)
        return super()._spec(series, drivers)

    def _params(self, fit: GreySolution) -> dict[str, Floats]:
        a, c, first, order = fit.columns
        return {"a": a, "b": (c + a * first) * fit.unit, "order": order}

    def _limit(self, fit: GreySolution) -> Floats:
        """At any order but 1 the forecast fades as a power of time, which is no final value."""
        a, c, first, order = fit.columns
        return self._settled((a > LEAST_DECAY) & (order == 1), (first + c / a) * fit.unit)
