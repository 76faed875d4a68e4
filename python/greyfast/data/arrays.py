"""Recognises the shape and type of what the user passed."""

import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from greyfast.limits import MAX_LENGTH, check_size
from greyfast.panel import NO_OFFSETS, Array, Floats, Panel, Ragged

Layout = Literal["single", "matrix", "ragged"]

_FLOAT64 = np.dtype(np.float64)


def as_array(data: Any) -> Array:
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "fiub":
        return np.ma.filled(data.astype(np.float64), np.nan)
    return np.asarray(data)


def check_numbers(name: str, array: Array) -> None:
    if array.dtype.kind not in "fiubO":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype} values")


def as_floats(name: str, data: Any) -> Floats:
    """A contiguous float64 array, which is the input itself where that already is one."""
    array = as_array(data)
    check_numbers(name, array)
    if array.dtype == object and (pandas := sys.modules.get("pandas")):
        array = np.where(pandas.isna(array), np.nan, array)  # float() refuses pd.NA
    try:
        floats = np.asarray(array, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(
            f"{name} must hold real numbers, with NaN where one is missing: {error}"
        ) from None
    return floats if floats.flags.aligned else floats.copy()


def is_nested(data: Any) -> bool:
    """Whether `data` is a list of series, as against one series or a 2-D array."""
    if isinstance(data, np.ndarray):
        if data.dtype != object or data.ndim != 1:
            return False
    elif not isinstance(data, list | tuple | Ragged):
        return False
    return len(data) > 0 and hasattr(data[0], "__len__") and not isinstance(data[0], str)


def join(name: str, rows: Sequence[Any]) -> Panel:
    """Lays a list of series end to end, in whatever type they have."""
    try:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        kinds = set(map(type, rows))
        if np.ma.MaskedArray in kinds:
            rows = list(map(as_array, rows))
        values = np.concatenate([row for row in rows if len(row)] or [[]] if 0 in lengths else rows)
    except (TypeError, ValueError) as error:
        raise ValueError(f"each series in {name} must be a flat sequence: {error}") from None
    if values.ndim != 1:
        raise ValueError(f"{name} must be one series or a list of series, not {values.ndim + 1}-D")
    return Panel.from_lengths(values, lengths)


def read_series(y: Any) -> tuple[Panel | Array, Layout]:
    """The series in `y`. A matrix that needs converting is left for that to be done in pieces."""
    ready = type(y) is np.ndarray and y.dtype is _FLOAT64 and y.ndim == 1 and y.flags.carray
    if ready and y.size <= MAX_LENGTH:  # the checks below cost a tenth of a forecast
        return Panel(y, NO_OFFSETS, y.size, 1), "single"
    if type(y) is not np.ndarray or y.dtype == object:
        if hasattr(y, "columns"):
            raise TypeError(
                "y is a data frame: pass a long table to greyfast.forecast, or an array with a "
                "series in each row"
            )
        if is_nested(y):
            panel = join("y", y)
            check_size("the length of a series", panel.longest, MAX_LENGTH)
            return panel.like(as_floats("y", panel.values)), "ragged" if panel.ragged else "matrix"
        y = as_array(y)

    if y.ndim not in (1, 2):
        raise ValueError(f"y must be one series, a 2-D array or a list of series, not {y.ndim}-D")
    check_size("the length of a series", y.shape[-1], MAX_LENGTH)
    if y.ndim == 1:
        return Panel.from_matrix(as_floats("y", y)[None]), "single"
    check_numbers("y", y)
    return Panel.from_matrix(y) if y.dtype == np.float64 and y.flags.carray else y, "matrix"


def as_panel(source: Panel | Array) -> Panel:
    return source if isinstance(source, Panel) else Panel.from_matrix(as_floats("y", source))


def restore(panel: Panel, layout: Layout) -> Floats | Ragged:
    """Gives values that line up with the input the input's shape."""
    if layout == "ragged":
        return Ragged(panel)
    return panel.values if layout == "single" else panel.matrix
