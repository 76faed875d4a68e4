"""The Python objects that serve as ids and as names of columns, in JSON.

Text, whole numbers, booleans and None stand for themselves. Any other is [its kind, its value].
"""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from greyfast.record import Record
from greyfast.saving.zones import pack_zone, unpack_zone

_PLAIN = {str, int, bool, type(None)}
_MICROSECOND = timedelta(microseconds=1)


def pack_objects(items: list[Any]) -> list[Any]:
    return items if set(map(type, items)) <= _PLAIN else list(map(pack_object, items))


def unpack_objects(items: list[Any]) -> list[Any]:
    return items if set(map(type, items)) <= _PLAIN else list(map(unpack_object, items))


def pack_object(item: Any) -> Any:
    if isinstance(item, np.number | np.bool_) and not isinstance(item, np.timedelta64):
        item = item.item()
    if isinstance(item, str | int | None):
        return item
    for name, kind in _KINDS.items():
        # pandas' subclasses can be finer than what they inherit from.
        if isinstance(item, kind.type) and not getattr(item, "nanosecond", 0):
            return [name, kind.pack(item)]
    raise TypeError(
        f"cannot save the id or column name {item!r}, of type {type(item).__name__}: "
        "turn it into text before fitting, or pickle the fit"
    )


def unpack_object(item: Any) -> Any:
    if type(item) in _PLAIN:
        return item
    name, value = item
    return _KINDS[name].unpack(value)


def _unpack_datetime(value: list[Any]) -> datetime:
    text, zone = value
    moment = datetime.fromisoformat(text)
    return moment if zone is None else moment.astimezone(unpack_zone(Record(zone)))


def _unpack_decimal(text: str) -> Decimal:
    number = Decimal(text)
    if abs(number.adjusted()) > 1000:  # a table library would write out every digit
        raise ValueError("a decimal id is out of range")
    return number


class _Kind(NamedTuple):
    """A type of Python object, and its way to and from JSON."""

    type: type
    pack: Callable[[Any], Any]
    unpack: Callable[[Any], Any]


_KINDS = {
    "float": _Kind(float, repr, float),
    "decimal": _Kind(Decimal, str, _unpack_decimal),
    "bytes": _Kind(bytes, bytes.hex, bytes.fromhex),
    "uuid": _Kind(UUID, str, UUID),
    "datetime": _Kind(datetime, lambda t: [t.isoformat(), pack_zone(t.tzinfo)], _unpack_datetime),
    "date": _Kind(date, date.isoformat, date.fromisoformat),
    "time": _Kind(time, time.isoformat, time.fromisoformat),
    "duration": _Kind(timedelta, lambda t: t // _MICROSECOND, lambda count: _MICROSECOND * count),
    "list": _Kind(list, pack_objects, lambda items: unpack_objects(list(items))),
    "tuple": _Kind(tuple, pack_objects, lambda items: tuple(unpack_objects(items))),
}
