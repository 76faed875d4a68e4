"""Kernels of the grey models; see cpp/grey."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from greyfast.kernels.launch import launch
from greyfast.panel import NO_OFFSETS, Codes, Floats, Panel

NO_DRIVERS = Panel(np.empty(0), NO_OFFSETS, 0, 0)
_NOT_WANTED = np.empty((0, 0))


class Form(IntEnum):
    EXPONENTIAL = 0
    DISCRETE = 1
    NON_HOMOGENEOUS = 2
    BERNOULLI = 3
    FRACTIONAL = 4
    SECOND_ORDER = 5
    SECOND_ORDER_DECAY = 6
    QUADRATIC = 7
    NEURAL = 8
    DRIVEN = 9
    CONVOLUTION = 10
    HYPERBOLIC = 11


class GreySpec(NamedTuple):
    form: int
    shortest: int
    coefficients: int
    accumulated: bool
    parameter: float
    variant: int
    drivers: int
    breakdown: int


def _cost(spec: GreySpec, series: Panel, h: int) -> float:
    cost: float = series.values.size + series.row_count * h
    if spec.form == Form.EXPONENTIAL:
        return cost
    cost *= 3 + spec.drivers**2
    if spec.form == Form.FRACTIONAL:
        cost *= 1 + (series.longest + h) / 20
    if spec.form == Form.NEURAL:
        return cost * 40
    return cost * 120 if math.isnan(spec.parameter) else cost


def accumulate(series: Panel, order: float) -> Floats:
    out = np.empty(series.values.size)
    passes = abs(order) + (series.longest if order % 1 else 1)
    launch("accumulate", series.row_count, passes * out.size, series, order, out)
    return out


def fit(spec: GreySpec, series: Panel, drivers: Panel = NO_DRIVERS) -> tuple[Floats, Codes]:
    """Each series' coefficients and status."""
    coefficients = np.empty((series.row_count, spec.coefficients))
    status = np.empty(series.row_count, np.uint8)
    cost = _cost(spec, series, spec.coefficients)
    launch(
        "grey_fit", series.row_count, cost, spec, series, drivers, coefficients, _NOT_WANTED, status
    )
    return coefficients, status


def forecast(spec: GreySpec, series: Panel, out: Floats, status: Codes) -> None:
    """Checks, fits, forecasts and screens in one pass over memory."""
    cost = _cost(spec, series, out.shape[1])
    launch("grey_fit", series.row_count, cost, spec, series, NO_DRIVERS, _NOT_WANTED, out, status)


def path(
    spec: GreySpec, series: Panel, drivers: Panel, coefficients: Floats, future: Floats | None
) -> Floats:
    """Flat fitted values or, given future drivers shaped (series, h, drivers), the next h steps."""
    if future is None:
        out, flat_future = series.like(np.empty(series.values.size)), _NOT_WANTED
    else:
        count, h, width = future.shape
        out = Panel.from_matrix(np.empty((count, h)))
        flat_future = np.ascontiguousarray(future).reshape(count, h * width)
    cost = _cost(spec._replace(parameter=0), series, out.width)
    arguments = spec, series, drivers, flat_future, coefficients, future is None, out
    launch("grey_path", series.row_count, cost, *arguments)
    return out.values


def linear_map(matrix: Floats, rows: Floats) -> Floats:
    out = np.empty((len(rows), len(matrix)))
    matrix, rows = np.ascontiguousarray(matrix), np.ascontiguousarray(rows)
    launch("linear_map", len(rows), len(rows) * matrix.size / 4, matrix, rows, out)
    return out


def markov_correct(
    series: Panel, residuals: Floats, breaks: Floats, in_sample: bool, values: Panel
) -> None:
    cost = breaks.size * (residuals.size + values.values.size * breaks.size / 8)
    launch("markov_correct", series.row_count, cost, series, residuals, breaks, in_sample, values)


def diagnose(series: Panel, fitted: Floats, accumulated: bool, a: Floats) -> tuple[Floats, Floats]:
    """Rows with a number for each reading, and rows with one for each series."""
    rows, scores = np.empty((4, fitted.size)), np.empty((11, series.row_count))
    launch(
        "diagnose", series.row_count, 8 * fitted.size, series, fitted, accumulated, a, rows, scores
    )
    return rows, scores
