"""The shapes of the tables that users pass, and what every fit to them can do."""

import os
from functools import cached_property
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np

from greyfast.data.arrays import as_floats
from greyfast.models.neural.scaling import ScaledModel, Scaling
from greyfast.panel import Array, Floats
from greyfast.pipeline.regressor import Examples
from greyfast.status import Code, Outcome, StatusArray, present, warn

Models = TypeVar("Models", bound=ScaledModel)


class TableLayout(NamedTuple):
    """The shape that the user's tables came in, which results keep."""

    single: bool  # one table, with no leading axis
    one_output: bool  # targets with no axis of outputs
    names: list[Any] | None = None  # of the inputs, if they came in a data frame


def _names_of(X: Any) -> list[Any] | None:
    names = getattr(X, "column_names", None) or getattr(X, "columns", None)
    return None if names is None else list(names)


def read_tables(X: Any, y: Any, fewest_rows: int) -> tuple[Examples, TableLayout]:
    inputs, targets = as_floats("X", X), as_floats("y", y)
    if inputs.ndim == 1:
        inputs = inputs[:, None]
    if inputs.ndim not in (2, 3):
        raise ValueError(
            f"X must be shaped (rows, inputs) or (m, rows, inputs), not {inputs.shape}"
        )
    leading = inputs.shape[:-1]
    if leading not in (targets.shape, targets.shape[:-1]):
        raise ValueError(
            f"y must be shaped {leading} to match X, with an optional last axis of outputs, "
            f"not {targets.shape}"
        )
    layout = TableLayout(inputs.ndim == 2, targets.shape == leading, _names_of(X))
    count, (rows, width) = 1 if layout.single else len(inputs), inputs.shape[-2:]
    outputs = 1 if layout.one_output else targets.shape[-1]
    if 0 in (rows, width, outputs):
        raise ValueError("a table needs at least one row, one input and one output")
    if rows < fewest_rows:
        raise ValueError(f"this model needs at least {fewest_rows} rows, some of them to hold out")
    offsets, rounding = np.arange(count + 1) * rows, np.zeros((count, width + outputs))
    examples = Examples(inputs.reshape(-1, width), targets.reshape(-1, outputs), offsets, rounding)
    return examples, layout


class TableFit(Generic[Models]):
    """A model of one table, or of m. For m, every array has a leading axis of m."""

    def __init__(
        self, model: object, models: Models, layout: TableLayout, inputs: Floats | None
    ) -> None:
        self.model = model
        self._models, self._layout, self._inputs = models, layout, inputs
        self._count, self._width = models.sizes[:2]

    def predict(self, X: Any) -> Floats:
        """The outputs for `X`, in the targets' units. m models may share one (rows, inputs)."""
        count, width = self._count, self._width
        given, names = as_floats("X", X), _names_of(X)
        if given.ndim == 1 and width > 1 and hasattr(X, "iloc"):  # a row of a pandas frame
            names = list(X.index)
        if names and self._layout.names and names != self._layout.names:
            raise ValueError(f"X must have the columns {self._layout.names}, in order, not {names}")
        if given.ndim == 1 and width == 1:
            given = given[:, None]
        leading = ((),) if self._layout.single else ((), (count,))
        if given.shape[-1:] != (width,) or given.shape[:-2] not in leading:
            raise ValueError(f"X must be shaped (rows, {width}) for each model, not {given.shape}")
        inputs = np.broadcast_to(given, (count, given.shape[-2] if given.ndim > 1 else 1, width))
        outputs = self._apply(inputs)

        status = self._models.status
        if status.any() or not (np.isfinite(outputs).all() and np.isfinite(given).all()):
            sound = status == 0
            status[sound & ~np.isfinite(outputs).all(axis=(1, 2))] = Code.OVERFLOW
            status[sound & ~np.isfinite(inputs).all(axis=(1, 2))] = Code.NOT_FINITE
            outputs[status != 0] = np.nan
            outcome = self._outcome._replace(codes=status)
            if self._layout.single:
                outcome.raise_if_lost()
            warn([outcome._replace(codes=status * sound)])
        return self._like_targets(outputs if given.ndim > 1 else outputs[:, 0])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fit, with its training inputs, to a file that `greyfast.load` opens."""
        from greyfast.saving import regressors

        regressors.save(self.model, self._models, self._layout, self._inputs, path)

    @property
    def status(self) -> str | StatusArray:
        return present(self._models.status, self._layout.single)

    @property
    def scaling(self) -> Scaling:
        return Scaling._make(self._shaped(part.copy()) for part in self._models.scaling)

    @cached_property
    def influence(self) -> Floats:
        """The mean derivative of the output by each input over the training rows, unscaled."""
        if self._inputs is None:
            raise AttributeError(
                "influence needs the training rows, which these weights came without"
            )
        return self._like_targets(self._models.mean_slopes(self._inputs))

    @property
    def _outcome(self) -> Outcome:
        return Outcome(type(self.model or self).__name__, self._models.status)

    def _announced(self) -> Self:
        """Warns of its failures. A diverged fit is returned, since its history shows why."""
        if self._layout.single and self._models.status.item(0) == Code.NOT_FINITE:
            self._outcome.raise_if_lost()
        warn([self._outcome])
        return self

    @np.errstate(all="ignore")
    def _apply(self, inputs: Floats) -> Floats:
        count, rows, width = inputs.shape
        offsets = np.arange(count + 1) * rows
        flat = self._models.apply(np.ascontiguousarray(inputs).reshape(-1, width), offsets)
        return flat.reshape(count, rows, flat.shape[1])

    def _like_targets(self, outputs: Floats) -> Floats:
        return self._shaped(outputs[..., 0] if self._layout.one_output else outputs)

    def _shaped(self, per_table: Array) -> Floats:
        shaped: Floats = per_table[0] if self._layout.single else per_table
        return shaped

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.model!r} to {self._count:,} table(s)>"
