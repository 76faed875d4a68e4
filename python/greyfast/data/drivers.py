"""Drivers: other series that a model is given beside the one that it forecasts."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from greyfast.data.arrays import Layout, as_floats, is_nested
from greyfast.limits import MAX_DRIVERS, check_integer, check_size
from greyfast.panel import Floats, Ints, Panel, Rows, offsets_of, runs


class Drivers(NamedTuple):
    """The drivers of a batch, as the user gave them."""

    past: Floats  # a row for each reading: (readings, drivers) or (series, readings, drivers)
    future: Floats  # the rows that came after the last reading: (series, rows, drivers)

    @property
    def table(self) -> Floats:
        return np.ascontiguousarray(self.past).reshape(-1, self.past.shape[-1])

    def take(self, series: Panel, rows: Rows) -> Drivers:
        past = self.past[rows] if self.past.ndim == 3 else take_rows(self.past, series, rows)
        return Drivers(past, self.future[rows])


def as_panel_of(table: Floats, series: Panel) -> Panel:
    """A table with a row for each value of `series`, as a panel with each series' rows joined."""
    width = table.shape[1]
    return Panel(table.ravel(), series.offsets * width, series.width * width, series.row_count)


def take_rows(table: Floats, series: Panel, rows: Rows) -> Floats:
    return as_panel_of(table, series).take(rows).values.reshape(-1, table.shape[1])


def read_drivers(X: Any, series: Panel, layout: Layout) -> Drivers:
    """The drivers may be views of `X`."""
    if layout != "ragged":
        tables = _as_tables("X", X, series.row_count)
        _check_rows(np.array(tables.shape[1:2]), np.array([series.width]))
        return Drivers(tables[:, : series.width], tables[:, series.width :])

    if not is_nested(X) or len(X) != series.row_count:
        raise ValueError(f"X must be a list of {series.row_count} tables, one for each series")
    each = [_as_tables("X", table, 1)[0] for table in X]
    if len({table.shape[1] for table in each}) > 1:
        raise ValueError("the tables in X must have the same number of drivers")
    joined, lengths, needed = np.concatenate(each), np.fromiter(map(len, each), int), series.lengths
    _check_rows(lengths, needed)
    starts, spare = offsets_of(lengths)[:-1], np.arange((lengths - needed).min())
    return Drivers(joined[runs(starts, needed)], joined[(starts + needed)[:, None] + spare])


def _check_rows(given: Ints, needed: Ints) -> None:
    for i in np.flatnonzero(given < needed)[:1]:
        raise ValueError(
            f"X has {given[i]} rows for the {needed[i]} readings of series {i}: it needs a row "
            "for each reading and a column for each driver"
        )


def read_future(X_future: Any, drivers: Drivers | None, h: int) -> Floats | None:
    """The drivers at the `h` times of the forecast, shaped (series, h, drivers)."""
    if drivers is None:
        if X_future is not None:
            raise ValueError("X_future needs the drivers of the readings too: pass X=")
        return None
    count, _, width = drivers.future.shape
    future = drivers.future if X_future is None else _as_tables("X_future", X_future, count)
    if future.shape[2] != width:
        raise ValueError(f"X_future has {future.shape[2]} drivers, but X has {width}")
    if future.shape[1] < h and count:
        raise ValueError(
            f"{h - future.shape[1]} more rows of future drivers are needed for a horizon of {h}: "
            "pass them in X_future, or at the end of X"
        )
    return future[:, :h] if count else np.empty((0, h, width))


def _as_tables(name: str, X: Any, count: int) -> Floats:
    tables = as_floats(name, X)
    if tables.ndim == 1:
        tables = tables[:, None]
    if tables.ndim < 2 or tables.shape[:-2] not in ((), (count,)):
        raise ValueError(
            f"{name} must be shaped (rows, drivers) or ({count}, rows, drivers), not {tables.shape}"
        )
    check_integer("the number of drivers", tables.shape[-1], 1, MAX_DRIVERS)
    check_size("series times rows times drivers", count * tables.shape[-2] * tables.shape[-1])
    return np.broadcast_to(tables, (count, *tables.shape[-2:]))
