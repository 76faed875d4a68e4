"""The readings, times and drivers, saved as the user gave them."""

import numpy as np

from greyfast.data.arrays import as_panel
from greyfast.data.drivers import Drivers
from greyfast.data.readings import Readings, Times
from greyfast.data.tidy import DUPLICATES
from greyfast.data.time import calendars
from greyfast.data.time.frequency import Frequency
from greyfast.data.time.ticks import Axis, is_missing
from greyfast.limits import MAX_DRIVERS, MAX_LENGTH
from greyfast.panel import Panel
from greyfast.saving.record import Record, Tree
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
    if series.rows == 0:  # a matrix with no rows still has a width
        series = series._replace(width=longest)
    times, drivers = record.optional("times"), record.optional("drivers")
    return Readings(
        series, times and _unpack_times(times, series), drivers and _unpack_drivers(drivers, series)
    )


def _unpack_drivers(record: Record, series: Panel) -> Drivers:
    past = record.array("past", np.float64, series.values.size, None)
    record.require(1 <= past.shape[1] <= MAX_DRIVERS, "past")
    return Drivers(past, record.array("future", np.float64, series.rows, None, past.shape[1]))


def _pack_times(times: Times) -> Tree:
    ticks, axis, freq, duplicates = times
    return {
        "ticks": ticks.values,
        "shared": ticks.rows == 1,
        "unit": axis.unit,
        "zone": pack_zone(axis.zone),
        "whole": axis.whole,
        "durations": axis.durations,
        "freq": freq and _pack_frequency(freq),
        "duplicates": duplicates,
    }


def _unpack_times(record: Record, series: Panel) -> Times:
    axis = Axis(
        record.choice("unit", _UNITS),
        unpack_zone(record.optional("zone")),
        record.value("whole", bool),
        record.value("durations", bool),
    )
    record.require(axis.whole if axis.unit else not axis.durations, "unit")
    record.require(not axis.zone or (axis.holds == "dates" and axis.unit != "D"), "zone")

    whole = axis.whole or record.value("ticks", np.ndarray).dtype == np.int64
    dtype = np.int64 if whole else np.float64
    if record.value("shared", bool):
        record.require(not series.ragged, "shared")
        ticks = Panel.from_matrix(record.array("ticks", dtype, series.width)[None])
    else:
        ticks = series.like(record.array("ticks", dtype, series.values.size))
    if axis.unit == "D":
        days = ticks.values
        record.require(((abs(days) < _MOST_DAYS) | is_missing(days)).all(), "ticks")

    freq = record.optional("freq")
    return Times(
        ticks, axis, freq and _unpack_frequency(freq, axis), record.choice("duplicates", DUPLICATES)
    )


def _pack_frequency(freq: Frequency) -> Tree:
    return {
        "text": freq.text,
        "step": freq.step,
        "calendar": next(name for name, each in _CALENDARS.items() if each == freq.calendar),
        "anchor": freq.anchor,
        "period": freq.period,
        "phase": freq.phase,
    }


def _unpack_frequency(record: Record, axis: Axis) -> Frequency:
    calendar = _CALENDARS[record.choice("calendar", _CALENDARS)]
    record.require(calendar is None or axis.holds == "dates", "calendar")
    if axis.unit is None:
        step = record.value("step", float)
        record.require(0 < step < np.inf, "step")
    else:
        step = record.integer("step", 1, _MOST_DAYS if calendar else 2**63 - 1)
    period = record.integer("period", 1, 12)
    anchor, phase = record.integer("anchor", 0, 31), record.integer("phase", 0, period - 1)
    return Frequency(record.value("text", str), step, calendar, anchor, period, phase)
