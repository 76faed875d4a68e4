"""Finds the drivers' future values in `X_df`."""

from typing import Any

import numpy as np

from greyfast.frames.columns import Column, TimeColumn, read_numbers
from greyfast.frames.grouping import decoded, find_groups
from greyfast.frames.table import LongTable, column_names, read_frame, with_one_id
from greyfast.panel import Array, Floats, Ints
from greyfast.partitions import refuse_if_common
from greyfast.status import Code


def read_future(X_df: Any, table: LongTable, ticks: Array) -> Floats:
    """The drivers at `ticks`, shaped (series, h, drivers), and NaN where `X_df` has no row."""
    id_col, time_col, target_col = table.columns
    needed = [time_col, *table.driver_names]
    is_lone = len(table.ids) == 1 and table.ids[0] == str(target_col)  # `df` had no id
    if is_lone and id_col not in column_names("X_df", X_df):
        frame = with_one_id(read_frame("X_df", X_df, needed), id_col, target_col)
    else:
        frame = read_frame("X_df", X_df, [id_col, *needed])
    given, times = TimeColumn.read(frame.get_column(time_col))
    given = table.times.time_type.convert(f"X_df's column {time_col!r}", given, times.time_type)
    ids, lengths, order, _ = find_groups(frame.get_column(id_col))
    order = np.arange(len(frame)) if order is None else order
    rows, repeats = _look_up(np.repeat(_match(ids, table.ids), lengths), given[order], ticks)

    def explain() -> str:
        first = int(uncovered[0])
        lacking = ticks[first, rows[first] < 0]
        return (
            f"X_df covers the forecast of no series: for {table.ids[first]!r}, {lacking.size} more "
            f"rows of future drivers are needed, from {time_col} = {table.times.write(lacking)[0]}"
        )

    uncovered = np.flatnonzero((rows < 0).any(axis=1))
    refuse_if_common(Code.MISSING_DRIVER.name, uncovered.size, len(ticks), explain)
    columns = (read_numbers(frame.get_column(name))[order] for name in table.driver_names)
    values = np.column_stack([np.append(column, np.nan) for column in columns])  # row -1 is NaN
    if not np.array_equal(values[rows], values[repeats], equal_nan=True):
        raise ValueError("X_df has different drivers for one id and time")
    future: Floats = values[rows]
    return future


def _match(ids: Column, known: Column) -> Ints:
    """Each id's place among the known ones, by value, or -1."""
    wanted, have = (decoded(column).to_numpy() for column in (ids, known))
    if (wanted.dtype.kind in "iuf") != (have.dtype.kind in "iuf") and wanted.size and have.size:
        raise TypeError("the ids are numbers in one of df and X_df, and not in the other")
    if wanted.shape == have.shape and (wanted == have).all():
        return np.arange(have.size)
    places = dict(zip(have.tolist(), range(have.size), strict=True))
    return np.fromiter((places.get(each, -1) for each in wanted.tolist()), np.int64, wanted.size)


def _look_up(series: Ints, times: Array, ticks: Array) -> tuple[Ints, Ints]:
    """For each cell of `ticks`, the first and the last index with its series and time, or -1."""
    if "f" in (times.dtype.kind, ticks.dtype.kind):  # ours are sums, with rounding of their own
        times, ticks = np.round(times, 9), np.round(ticks, 9)
    distinct, wanted = np.unique(ticks, return_inverse=True)
    if distinct.size == 0 or series.size == 0:
        return np.full(ticks.shape, -1), np.full(ticks.shape, -1)
    place = np.minimum(np.searchsorted(distinct, times), distinct.size - 1)
    keys = np.where(distinct[place] == times, series * distinct.size + place, -1)
    order = np.argsort(keys, kind="stable")
    wanted = wanted + distinct.size * np.arange(len(ticks))[:, None]
    first, end = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
    found = first < end
    return np.where(found, order[first % order.size], -1), np.where(found, order[end - 1], -1)
