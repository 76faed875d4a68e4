"""A column of each table library, saved as the name of its type and plain values.

The libraries' own binary formats are not used, since their readers trust what they read.
"""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from greyfast.data.time.times import zone_of
from greyfast.record import Record, Tree
from greyfast.saving.objects import pack_objects, unpack_objects
from greyfast.saving.zones import find_zone, pack_zone, unpack_zone

_UNITS = ("s", "ms", "us", "ns")
_PANDAS_NUMBERS = re.compile(
    r"bool(ean)?|(u?int|U?Int|float|Float|complex)\d+|(datetime|timedelta)64\[[mun]?s\]"
)
_POLARS_NUMBERS = re.compile(r"Boolean|U?Int(8|16|32|64)|Float(16|32|64)|Date|Time")
_POLARS_OBJECTS = ("String", "Binary", "Int128", "UInt128", "Null")


def _values(record: Record) -> Any:
    """An array of numbers, or a list of anything else."""
    if isinstance(record["values"], np.ndarray):
        return record.array("values", record["values"].dtype, None)
    return unpack_objects(record.value("values", list))


def _zone_name(record: Record) -> str | None:
    """Arrow and polars keep a zone as text, which is a name or an offset."""
    if record["zone"] is None:
        return None
    name = record.value("zone", str)
    if not re.fullmatch(r"[+-]\d\d:?\d\d", name):
        find_zone(name)
    return name


def _refuse(kind: object) -> TypeError:
    return TypeError(f"cannot save a column of type {kind}: cast it to text, or pickle the fit")


def _pack_pandas(column: Any) -> Tree:
    pd, kind, values = import_module("pandas"), column.dtype, column.array
    if isinstance(kind, pd.CategoricalDtype):
        return {
            "type": "category",
            "categories": _pack_pandas(kind.categories),
            "ordered": bool(kind.ordered),
            "values": values.codes.astype(np.int64),
        }
    if isinstance(kind, pd.ArrowDtype):
        return {"type": "arrow", "column": _pack_arrow(values.__arrow_array__())}
    if isinstance(kind, pd.StringDtype):
        name = "string" if kind.na_value is pd.NA else "str"
        return {"type": name, "storage": kind.storage, "values": values.to_numpy(object).tolist()}
    if isinstance(kind, pd.DatetimeTZDtype):
        in_utc = values.tz_convert(None).to_numpy()
        return {"type": "zoned", "zone": pack_zone(zone_of(column)), "values": in_utc}
    if isinstance(kind, pd.PeriodDtype):
        return {"type": "period", "freq": values.freqstr, "values": values.asi8}
    if isinstance(kind, pd.IntervalDtype):
        left, right = _pack_pandas(values.left), _pack_pandas(values.right)
        return {"type": "interval", "closed": kind.closed, "left": left, "right": right}
    if kind.name == "object":
        return {"type": "object", "values": pack_objects(column.tolist())}
    if _PANDAS_NUMBERS.fullmatch(kind.name):
        return {"type": kind.name, "values": column.to_numpy(getattr(kind, "numpy_dtype", kind))}
    raise _refuse(kind)


def _unpack_pandas(record: Record) -> Any:
    pd = import_module("pandas")
    match name := record.value("type", str):
        case "category":
            categories = _unpack_pandas(record.part("categories"))
            labels = pd.Index(categories, dtype=categories.dtype)
            kind = pd.CategoricalDtype(labels, record.value("ordered", bool))
            codes = record.indices("values", np.int64, len(labels), None)
            return pd.Series(pd.Categorical.from_codes(codes, dtype=kind))
        case "arrow":
            return pd.Series(pd.arrays.ArrowExtensionArray(_unpack_arrow(record.part("column"))))
        case "string" | "str":
            storage = record.choice("storage", ("python", "pyarrow"))
            kind = pd.StringDtype(storage, *[np.nan] * (name == "str"))
            return pd.Series(_values(record), dtype=kind)
        case "zoned":
            in_utc = pd.Series(_values(record)).dt.tz_localize("UTC")
            return in_utc.dt.tz_convert(unpack_zone(record.part("zone")))
        case "period":
            kind = pd.PeriodDtype(record.value("freq", str))
            return pd.Series(pd.arrays.PeriodArray(record.array("values", np.int64, None), kind))
        case "interval":
            left, right = _unpack_pandas(record.part("left")), _unpack_pandas(record.part("right"))
            closed = record.value("closed", str)
            return pd.Series(pd.arrays.IntervalArray.from_arrays(left, right, closed))
    record.require(name == "object" or _PANDAS_NUMBERS.fullmatch(name), "type")
    return pd.Series(_values(record), dtype=name)


def _pack_arrow(column: Any) -> Tree:
    pa = import_module("pyarrow")
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    kind = column.type
    if pa.types.is_dictionary(kind):
        return {
            "type": "dictionary",
            "categories": _pack_arrow(column.dictionary),
            "ordered": kind.ordered,
            "codes": _pack_arrow(column.indices),
        }
    tree: Tree = {"type": str(kind)}
    if pa.types.is_timestamp(kind):
        tree = {"type": "timestamp", "unit": kind.unit, "zone": kind.tz}
    elif pa.types.is_decimal(kind):
        tree = {
            "type": f"decimal{kind.bit_width}",
            "precision": kind.precision,
            "scale": kind.scale,
        }
    elif pa.types.is_fixed_size_binary(kind):
        tree = {"type": "fixed_size_binary", "width": kind.byte_width}
    elif pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        raise _refuse(kind)
    if pa.types.is_temporal(kind):
        column = column.view(f"int{kind.bit_width}")
    if pa.types.is_primitive(column.type) and len(column) and not column.null_count:
        return {**tree, "values": column.to_numpy(zero_copy_only=False)}
    return {**tree, "values": pack_objects(column.to_pylist())}


def _unpack_arrow(record: Record) -> Any:
    pa = import_module("pyarrow")
    match name := record.value("type", str):
        case "dictionary":
            codes, labels = (
                _unpack_arrow(record.part(part)).chunk(0) for part in ("codes", "categories")
            )
            ordered = record.value("ordered", bool)
            column = pa.DictionaryArray.from_arrays(codes, labels, ordered=ordered, safe=True)
            return pa.chunked_array([column])
        case "timestamp":
            kind = pa.timestamp(record.choice("unit", _UNITS), _zone_name(record))
        case "decimal32" | "decimal64" | "decimal128" | "decimal256":
            digits = record.integer("precision", 1, 76), record.integer("scale", -76, 76)
            kind = getattr(pa, name)(*digits)
        case "fixed_size_binary":
            kind = pa.binary(record.integer("width", 1, 1024))
        case _:
            kind = pa.type_for_alias(name)
    stored = f"int{kind.bit_width}" if pa.types.is_temporal(kind) else kind
    return pa.chunked_array([pa.array(_values(record), stored).view(kind)])


def _pack_polars(column: Any) -> Tree:
    kind = column.dtype
    tree: Tree = {"type": kind.base_type().__name__}
    match tree["type"]:
        case "Datetime":
            tree |= {"unit": kind.time_unit, "zone": kind.time_zone}
        case "Duration":
            tree |= {"unit": kind.time_unit}
        case "Decimal":
            tree |= {"precision": kind.precision, "scale": kind.scale}
        case "Enum":
            tree |= {"categories": kind.categories.to_list()}
        case "Categorical":
            pool = kind.categories
            tree |= {
                "pool": pool.name(),
                "namespace": pool.namespace(),
                "codes": str(pool.physical()),
            }
        case name if not (name in _POLARS_OBJECTS or _POLARS_NUMBERS.fullmatch(name)):
            raise _refuse(kind)
    if kind.is_temporal() or _POLARS_NUMBERS.fullmatch(tree["type"]):
        return {**tree, "values": column.to_physical().to_numpy()}
    return {**tree, "values": pack_objects(column.to_list())}


def _unpack_polars(record: Record) -> Any:
    pl = import_module("polars")
    match name := record.value("type", str):
        case "Datetime":
            kind = pl.Datetime(record.choice("unit", _UNITS[1:]), _zone_name(record))
        case "Duration":
            kind = pl.Duration(record.choice("unit", _UNITS[1:]))
        case "Decimal":
            kind = pl.Decimal(record.integer("precision", 1, 38), record.integer("scale", 0, 38))
        case "Enum":
            kind = pl.Enum(record.value("categories", list))
        case "Categorical":
            codes = getattr(pl, record.choice("codes", ("UInt8", "UInt16", "UInt32")))
            names = record.value("pool", str), record.value("namespace", str)
            kind = pl.Categorical(pl.Categories(*names, codes))
        case _:
            record.require(name in _POLARS_OBJECTS or _POLARS_NUMBERS.fullmatch(name), "type")
            kind = getattr(pl, name)
    values = _values(record)
    if isinstance(values, list):
        return pl.Series(values, dtype=kind)
    record.require(values.dtype.kind in "biuf", "values")
    return pl.Series(values).cast(kind)


LIBRARIES: dict[str, tuple[Callable[[Any], Tree], Callable[[Record], Any]]] = {
    "pandas": (_pack_pandas, _unpack_pandas),
    "polars": (_pack_polars, _unpack_polars),
    "pyarrow": (_pack_arrow, _unpack_arrow),
}
