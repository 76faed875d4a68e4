"""Reads columns as arrays, and writes times back in the type that they came in."""

from datetime import datetime
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from greyfast.data.arrays import as_floats
from greyfast.data.time.ticks import NOT_A_TIME, TimeType, is_missing
from greyfast.data.time.times import read_ticks, zone_of
from greyfast.panel import Array, Floats, Ints

Column = nw.Series[Any]


def wrap(native: Any) -> Column:
    column: Column = nw.from_native(native, series_only=True)
    return column


def take(column: Column, rows: Ints) -> Column:
    if column.implementation.is_polars() and len(column) < 2**32:
        return wrap(column.to_native().gather(rows.astype(np.uint32)))  # its own type of index
    if not column.implementation.is_pandas():
        return column[rows]
    native = column.to_native()  # through narwhals, pandas would gather its index as well
    # A Series scans objects that come in a pandas array, and not those in a numpy one.
    values = native.to_numpy() if native.dtype == object else native.array
    taken = type(native)(values.take(rows), name=column.name, dtype=native.dtype, copy=False)
    return wrap(taken)


def arrow_type(column: Column) -> Any:
    """The Arrow type behind a pyarrow or pandas column, or None."""
    native = column.to_native()
    return (
        native.type
        if column.implementation.is_pyarrow()
        else getattr(native.dtype, "pyarrow_dtype", None)
    )


def cast_arrow(column: Column, kind: Any) -> Column:
    """Casts a column that Arrow backs to an Arrow type, or to the name of one."""
    native = column.to_native()
    if column.implementation.is_pyarrow():
        return wrap(native.cast(kind)).alias(column.name)
    cast = native.array.__arrow_array__().cast(kind)
    return wrap(type(native)(type(native.array)(cast), name=column.name))


def is_numpy_integer(column: Column) -> bool:
    return column.dtype.is_integer() and column.dtype not in (nw.Int128, nw.UInt128)


def read_numbers(column: Column) -> Floats:
    if not (column.dtype.is_numeric() or column.dtype in (nw.Boolean, nw.Object)) and len(column):
        raise TypeError(f"column {column.name!r} must hold numbers, not {column.dtype}")
    if not (is_numpy_integer(column) or column.dtype in (nw.Float64, nw.Object)):
        column = column.cast(nw.Float64)
    in_chunks = column.implementation.is_polars() and column.to_native().n_chunks() > 1
    if in_chunks and column.dtype != nw.Object:
        return _joined(column.to_native(), np.float64)
    return as_floats(f"column {column.name!r}", column.to_numpy())


def _joined(native: Any, dtype: type) -> Array:
    """A polars column, copied once and by numpy, whose huge pages are quicker to get."""
    return np.concatenate([chunk.to_numpy() for chunk in native.get_chunks()], dtype=dtype)


class TimeColumn:
    """What it takes to write more times of a column's kind."""

    def __init__(self, column: Column, time_type: TimeType, dtype: np.dtype[Any]) -> None:
        self.example, self.time_type, self.dtype = column[np.empty(0, int)], time_type, dtype

    @staticmethod
    def read(column: Column) -> tuple[Array, "TimeColumn"]:
        ticks, time_type = _ticks_of(column)
        ticks = np.require(ticks, requirements=["C", "A"])
        return ticks, TimeColumn(column, time_type, ticks.dtype)

    def write(self, ticks: Array) -> Column:
        example, time_type = self.example, self.time_type
        values = ticks.view(time_type.numpy_type) if time_type.unit else ticks
        missing = np.empty(0, int) if time_type.unit else np.flatnonzero(is_missing(ticks))
        if missing.size:
            values = np.where(is_missing(ticks), 0, ticks)
        if example.implementation.is_pandas_like():
            return self._write_pandas(values, missing)

        column = nw.new_series(example.name, values, backend=example.implementation)
        if time_type.zone:
            column = column.dt.replace_time_zone("UTC")
        if self._can_hold(values):
            kind = arrow_type(example)
            column = cast_arrow(column, kind) if kind else column.cast(example.dtype)
        return column.scatter(missing.tolist(), [None] * missing.size) if missing.size else column

    def _write_pandas(self, values: Array, missing: Ints) -> Column:
        example, time_type = self.example, self.time_type
        wanted = example.to_native().dtype
        native = nw.get_native_namespace(example).Series(values, name=example.name, copy=False)
        if time_type.zone:
            native = native.dt.tz_localize("UTC").dt.tz_convert(time_type.zone)
        if time_type.unit == "D":
            native = native.dt.date
        if native.dtype != wanted and self._can_hold(values):
            native = native.astype(wanted)
        return wrap(native.mask(native.index.isin(missing)) if missing.size else native)

    def _can_hold(self, values: Array) -> bool:
        """Whether the column's type will do. Small integers may have been outgrown."""
        if not (is_numpy_integer(self.example) and values.size) or self.example.dtype == nw.Int64:
            return True
        room = np.iinfo(str(self.example.dtype).lower())
        return bool(room.min <= values.min() and values.max() <= room.max)


def _ticks_of(column: Column) -> tuple[Array, TimeType]:
    native, name = column.to_native(), f"column {column.name!r}"
    if str(getattr(native, "dtype", "")).startswith("period"):
        column = wrap(native.dt.to_timestamp())
    elif str(arrow_type(column)).startswith("date64"):
        column = cast_arrow(column, "date32")

    if getattr(getattr(native, "dtype", None), "tz", None):  # narwhals does not know every zone
        time_type = TimeType(native.dtype.unit, native.dtype.tz, True)
        return np.asarray(native, time_type.numpy_type).view(np.int64), time_type

    kind = column.dtype
    if isinstance(kind, nw.Datetime | nw.Duration):
        time_type = TimeType(kind.time_unit, zone_of(native), True, isinstance(kind, nw.Duration))
        if time_type.zone:
            column = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return np.asarray(column.to_numpy(), time_type.numpy_type).view(np.int64), time_type
    if kind == nw.Date:
        if column.implementation.is_polars() and not column.null_count():
            return _joined(native.to_physical(), np.int64), TimeType("D", None, True)
        return _days(column.cast(nw.Datetime("ms")).to_numpy())
    if kind.is_integer():
        whole = column.cast(nw.Int64) if kind != nw.Int64 else column
        if whole.null_count():
            whole = whole.fill_null(NOT_A_TIME)
        return whole.to_numpy().astype(np.int64, copy=False), TimeType(whole=True)
    if kind.is_numeric() or len(column) == 0:
        return read_numbers(column), TimeType()
    if kind == nw.Object:  # pandas keeps datetime.date as objects
        ticks, time_type = read_ticks(name, column.to_numpy())
        if time_type.holds == "dates" and not isinstance(column.drop_nulls()[0], datetime):
            return _days(ticks.view(time_type.numpy_type))
        return ticks, time_type
    raise TypeError(
        f"{name} must hold dates or numbers, not {kind}: convert it first, for example with "
        "pandas.to_datetime"
    )


def _days(dates: Array) -> tuple[Array, TimeType]:
    return np.asarray(dates, "M8[D]").view(np.int64), TimeType("D", None, True)
