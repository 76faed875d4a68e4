"""Finds a time zone for times that carry only their offsets from UTC."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import polars as pl

_HOUR = timedelta(hours=1)
_LATEST = datetime(9990, 1, 1, tzinfo=UTC)  # leaves room to look a year ahead


class Offsets:
    """The offsets that a file shows, by the first and last moment of each in every week."""

    def __init__(self) -> None:
        self._seen: set[tuple[datetime, timedelta]] = set()

    def add(self, moments: pl.Series, offsets: pl.Series | timedelta) -> None:
        """`moments` are in UTC, without a zone."""
        seen = moments.to_frame("at").with_columns(offset=offsets).drop_nulls()
        at = pl.col("at")
        weeks = seen.group_by("offset", at.dt.truncate("1w")).agg(first=at.min(), last=at.max())
        for offset, _, *ends in weeks.iter_rows():
            self._seen.update((min(end.replace(tzinfo=UTC), _LATEST), offset) for end in ends)

    def zone(self) -> str | None:
        """One whose clocks showed every offset, and so tell when they will change next."""
        offsets = {offset for _, offset in self._seen}
        if not any(offsets):
            return "UTC"
        hours, minutes = divmod(max(offsets), _HOUR)
        if len(offsets) == 1 and not minutes and -12 <= hours <= 14:
            return f"Etc/GMT{-hours:+d}"  # these names have the opposite sign

        last, _ = max(self._seen)
        year_ahead = [last + timedelta(weeks=week) for week in range(53)]
        futures = {
            name: tuple(_offset(zone, moment) for moment in year_ahead)
            for name in available_timezones() - {"localtime"}
            for zone in [ZoneInfo(name)]
            if all(_offset(zone, moment) == offset for moment, offset in self._seen)
        }
        # Most zones that agree so far go on to agree. Among them, CET claims less than a city does.
        shared = Counter(futures.values())
        return min(
            futures,
            key=lambda name: (-shared[futures[name]], not name.isupper(), len(name), name),
            default=None,
        )


def _offset(zone: ZoneInfo, moment: datetime) -> timedelta | None:
    return moment.astimezone(zone).utcoffset()
