"""Closed times: the nights, Sundays or lunch hours at which a series is never read."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from greyfast.panel import Array, Bools, Floats, Ints, Panel, runs

_KEY = 1 << 32  # more than the slots of any week
_WEEKEND = np.arange(7) >= 5


class Openings(NamedTuple):
    """The open slots of each schedule's week, counted on from the slot of its last time."""

    period: Ints  # the slots in a week; 0 for a schedule that is always open
    weekly: Ints  # how many of them are open
    daily: Ints  # and how many on each open day; 0 if that varies
    keys: Ints  # in rising order: the schedule times _KEY, plus the slot

    @staticmethod
    def always(count: int) -> Openings:
        none = np.zeros(count, np.int64)
        return Openings(none, none, none, none[:0])

    def open_steps(self, rows: Ints, slots: Floats) -> Floats:
        """Turns slots since the last time into open slots. Closed time passes more slowly."""
        period, weekly = self.period[rows], self.weekly[rows]
        weeks, slot = np.divmod(slots, period)
        first: Ints = np.searchsorted(self.keys, rows * _KEY)
        key = rows * _KEY + np.minimum(slot.astype(np.int64), period - 1)
        own: Ints = np.searchsorted(self.keys, key, "right") - 1 - first
        before = self.keys[first + own] % _KEY
        after = np.where(own + 1 < weekly, self.keys[first + (own + 1) % weekly] % _KEY, period)
        counted: Floats = weeks * weekly + own + (slot - before) / (after - before)
        return counted

    def positions(self, rows: Ints, slots: Panel) -> Panel:
        """`open_steps` for whole schedules, and counted from their starts."""
        period, weekly = int(self.period[rows[0]]), self.weekly[rows]
        # A table of each week's open slots spares nearly every reading the search.
        own = np.isin(self.keys // _KEY, rows)
        cells = np.searchsorted(rows, self.keys[own] // _KEY) * period + self.keys[own] % _KEY
        table = np.full(rows.size * period, np.nan)
        table[cells] = runs(0 * weekly, weekly)
        since = slots.values - slots.spread(slots.last)
        whole = since.astype(np.int64)
        weeks = whole // period
        cell = slots.spread(np.arange(rows.size) * period) + whole - weeks * period
        steps = slots.like(weeks * slots.spread(weekly) + table.take(cell))
        if (odd := np.flatnonzero((whole != since) | np.isnan(steps.values))).size:
            steps.values[odd] = self.open_steps(slots.spread(rows)[odd], since[odd])
        return steps.like(steps.values - steps.spread(np.floor(steps.first)))

    def slots(self, rows: Ints, counts: Ints) -> Ints:
        """The inverse of `open_steps`, for whole numbers."""
        weeks, own = np.divmod(counts, self.weekly[rows])
        first = np.searchsorted(self.keys, rows * _KEY)
        slots: Ints = weeks * self.period[rows] + self.keys[first + own] % _KEY
        return slots

    @staticmethod
    def of(count: int, groups: list[tuple[Ints, Bools, Ints]]) -> Openings:
        """Takes, for each length of slot, what `find_open` took and gave for some schedules."""
        period, weekly, daily = np.zeros((3, count), np.int64)
        keys = [period[:0]]
        for rows, is_open, latest in groups:
            period[rows], weekly[rows] = 7 * is_open.shape[2], is_open.sum(axis=(1, 2))
            hours = is_open.any(axis=1).sum(axis=1)
            daily[rows] = np.where(weekly[rows] % hours, 0, hours)
            own, slot = np.nonzero(is_open.reshape(rows.size, 7 * is_open.shape[2]))
            keys.append(rows[own] * _KEY + (slot - latest[own]) % period[rows[own]])
        return Openings(period, weekly, daily, np.sort(np.concatenate(keys)))


def find_open(positions: Panel, latest: Ints, per_day: int, weekdays: bool, learn: bool) -> Bools:
    """Which slots are open, shaped (schedules, days from Monday, slots of a day).

    Args:
        latest: The slot of the week that each schedule's last time is in.
        weekdays: Whether weekends are said to be closed. A series may show otherwise.
        learn: Whether to close what the series itself shows to be closed.
    """
    count, period, end = positions.row_count, 7 * per_day, positions.last.astype(np.int64)
    whole = positions.values.astype(np.int64)
    slot = whole + positions.spread(latest - end)
    slot -= slot // period * period  # numpy divides far faster than it takes remainders
    cell = (positions.spread(np.arange(count) * period) + slot)[whole == positions.values]
    read = np.bincount(cell, minlength=count * period).reshape(count, 7, per_day)
    ago = (latest[:, None] - np.arange(period)) % period
    passed = ((end[:, None] - ago) // period + 1).reshape(read.shape)

    hours = read.any(axis=1, keepdims=True)
    days_read, days_passed = read.max(axis=2), (passed * hours).max(axis=2)
    # Working weeks are so common that one skipped weekend is enough.
    rests = 20 * days_read[:, 5:].sum(axis=1) <= days_passed[:, 5:].sum(axis=1)
    if not weekdays:
        works = 3 * days_read[:, :5].sum(axis=1) >= 2 * days_passed[:, :5].sum(axis=1)
        rests &= learn & works & days_passed[:, 5:].all(axis=1)
    closed = np.zeros(read.shape, bool)
    closed |= (rests[:, None] & _WEEKEND)[:, :, None]
    if learn:
        closed |= _shunned(days_read, days_passed)[:, :, None]
        closed |= _shunned((read * ~closed).sum(axis=1), (passed * ~closed).sum(axis=1))[:, None]
        each = ((tally * ~closed).reshape(count, period) for tally in (read, passed))
        closed |= _shunned(*each).reshape(read.shape)
    closed.reshape(count, period)[np.arange(count), latest] = False  # the forecast sets out from it
    return ~closed


def _shunned(read: Array, passed: Array) -> Bools:
    """Which times of each row are read too seldom for chance, at the rate of the others."""
    # A time's first reading only shows that it is open, so the rate comes from the later ones.
    seen = read > 0
    rate = ((read - 1) * seen).sum(axis=1) / (((passed - 1) * seen).sum(axis=1) + 1)
    surprise = (passed - 3 * read) * -np.log1p(-rate)[:, None]
    seldom = (passed >= 2) & (10 * read <= passed * rate[:, None])
    # A low rate is less sure, and so needs more.
    shunned: Bools = seldom & (
        surprise + 3 * np.log(rate + 1e-9)[:, None] >= np.log(10 * read.shape[1])
    )
    return shunned
