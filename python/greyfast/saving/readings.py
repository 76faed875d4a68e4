"""The readings, times and drivers, saved as the user gave them."""

import numpy as np

from greyfast.data.arrays import as_panel
from greyfast.data.drivers import Drivers
from greyfast.data.readings import Readings, Times
from greyfast.data.tidy import DUPLICATES
from greyfast.data.time import calendars
from greyfast.data.time.frequency import Frequency
from greyfast.data.time.ticks import TimeType, is_missing
from greyfast.data.time.timeline import Rules
from greyfast.limits import MAX_DRIVERS, MAX_LENGTH
from greyfast.panel import Panel
from greyfast.record import Record, Tree
from greyfast.saving.zones import pack_zone, unpack_zone

_CALENDARS = {
    None: None,
    "months": calendars.MONTHS,
    "business_month_starts": calendars.BUSINESS_MONTH_STARTS,
    "business_month_ends": calendars.BUSINESS_MONTH_ENDS,
    "business_days": calendars.BUSINESS_DAYS,
    "days": calendars.DAYS,
}
_UNITS = (None, "D", "s", "ms", "us", "ns")
_RULES = ("sparse", "rounded", "exact")
_MOST_DAYS = 2**40  # far past any library's dates, and far from overflow in a calendar


def pack_readings(readings: Readings) -> Tree:
    series, times, drivers = as_panel(readings.source), readings.times, readings.drivers
    return {
        "values": series.values,
        "lengths": series.lengths,
        "longest": int(series.longest),
        "times": times and _pack_times(times),
        "drivers": drivers and {"past": drivers.table, "future": drivers.future},
    }


def unpack_readings(record: Record) -> Readings:
    longest = record.integer("longest", 0, MAX_LENGTH)
    lengths = record.indices("lengths", np.int64, longest + 1, None)
    series = Panel.from_lengths(record.array("values", np.float64, int(lengths.sum())), lengths)
    if series.row_count == 0:  # a matrix with no rows still has a width
        series = series._replace(width=longest)
    times, drivers = record.optional("times"), record.optional("drivers")
    return Readings(
        series, times and _unpack_times(times, series), drivers and _unpack_drivers(drivers, series)
    )


def _unpack_drivers(record: Record, series: Panel) -> Drivers:
    past = record.array("past", np.float64, series.values.size, None)
    record.require(1 <= past.shape[1] <= MAX_DRIVERS, "past")
    return Drivers(past, record.array("future", np.float64, series.row_count, None, past.shape[1]))


def _pack_times(times: Times) -> Tree:
    ticks, time_type, rules, duplicates = times
    return {
        "ticks": ticks.values,
        "shared": ticks.row_count == 1,
        "unit": time_type.unit,
        "zone": pack_zone(time_type.zone),
        "whole": time_type.whole,
        "durations": time_type.durations,
        "freq": rules.freq and _pack_frequency(rules.freq),
        "duplicates": duplicates,
        **{rule: getattr(rules, rule) for rule in _RULES},
    }


def _unpack_times(record: Record, series: Panel) -> Times:
    time_type = TimeType(
        record.choice("unit", _UNITS),
        unpack_zone(record.optional("zone")),
        record.value("whole", bool),
        record.value("durations", bool),
    )
    record.require(time_type.whole if time_type.unit else not time_type.durations, "unit")
    has_hours = time_type.holds == "dates" and time_type.unit != "D"
    record.require(has_hours or not time_type.zone, "zone")

    whole = time_type.whole or record.value("ticks", np.ndarray).dtype == np.int64
    dtype = np.int64 if whole else np.float64
    if record.value("shared", bool):
        record.require(not series.ragged, "shared")
        ticks = Panel.from_matrix(record.array("ticks", dtype, series.width)[None])
    else:
        ticks = series.like(record.array("ticks", dtype, series.values.size))
    if time_type.unit == "D":
        days = ticks.values
        record.require(((abs(days) < _MOST_DAYS) | is_missing(days)).all(), "ticks")

    freq, duplicates = record.optional("freq"), record.choice("duplicates", DUPLICATES)
    rules = {rule: record.value(rule, bool) for rule in _RULES}
    frequency = freq and _unpack_frequency(freq, time_type)
    return Times(ticks, time_type, Rules(frequency, **rules), duplicates)


def _pack_frequency(freq: Frequency) -> Tree:
    return {
        "text": freq.text,
        "step": freq.step,
        "calendar": next(name for name, each in _CALENDARS.items() if each == freq.calendar),
        "anchor": freq.anchor,
        "period": freq.period,
        "phase": freq.phase,
        "firm": freq.firm,
    }


def _unpack_frequency(record: Record, time_type: TimeType) -> Frequency:
    calendar = _CALENDARS[record.choice("calendar", _CALENDARS)]
    record.require(calendar is None or time_type.holds == "dates", "calendar")
    if time_type.unit is None:
        step = record.value("step", float)
        record.require(0 < step < np.inf, "step")
    else:
        step = record.integer("step", 1, _MOST_DAYS if calendar else 2**63 - 1)
    period = record.integer("period", 1, 12)
    anchor, phase = record.integer("anchor", 0, 31), record.integer("phase", 0, period - 1)
    text, firm = record.value("text", str), record.value("firm", bool)
    return Frequency(text, step, calendar, anchor, period, phase, firm)
