"""Time zones, saved by their names."""

from datetime import timedelta, timezone, tzinfo
from importlib import import_module
from importlib.util import find_spec
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from greyfast.record import Record, Tree
from greyfast.saving.archive import Unavailable

# The libraries disagree about summer time after 2037, so a zone goes back to its own.
_MAKERS = {
    "zoneinfo": ("zoneinfo", "ZoneInfo"),
    "pytz": ("pytz", "timezone"),
    "dateutil": ("dateutil.tz", "gettz"),
}


def pack_zone(zone: tzinfo | None) -> Tree | None:
    if zone is None:
        return None
    _, in_database, file = getattr(zone, "_filename", "").rpartition("zoneinfo/")
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None) or (in_database and file):
        library = type(zone).__module__.partition(".")[0]
        return {"name": name, "library": library if library in _MAKERS else "zoneinfo"}
    if (offset := zone.utcoffset(None)) is None:
        raise TypeError(f"cannot save the time zone {zone!r}: use one with a name, as ZoneInfo has")
    return {"seconds": offset // timedelta(seconds=1)}


def unpack_zone(record: Record | None) -> tzinfo | None:
    if record is None:
        return None
    if "seconds" in record.tree:
        return timezone(timedelta(seconds=record.value("seconds", int)))
    name, library = record.value("name", str), record.choice("library", _MAKERS)
    zone: tzinfo = find_zone(name)
    if find_spec(library):
        module, maker = _MAKERS[library]
        zone = getattr(import_module(module), maker)(name)
    return zone


def find_zone(name: str) -> ZoneInfo:
    """ZoneInfo also refuses a name that leads out of the database, which other libraries open."""
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        raise Unavailable(
            f"the fit's time zone {name!r} is not known here: pip install --upgrade tzdata"
        ) from None
