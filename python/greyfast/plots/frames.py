"""Gathers what `FrameFit.plot` draws."""

from typing import Any

import numpy as np

from greyfast.frames.api import FrameFit, _read_horizon, _with_future
from greyfast.frames.arguments import distinct_levels
from greyfast.frames.table import LongTable
from greyfast.panel import Ints
from greyfast.plots import drawing
from greyfast.plots.fits import USUAL_PLOTS, gather


def plot_frame_fit(
    fit: FrameFit, h: int | None, at: Any, X_df: Any, level: Any, ids: Any, ax: Any
) -> Any:
    table = fit._table
    if (X_df is None) == bool(table.driver_names):
        raise ValueError("X_df must be given if the fit has drivers, and only then")
    horizon = _read_horizon(table, h, at)
    if X_df is not None:
        horizon = _with_future(horizon, X_df, table, horizon.ticks(fit._data))
    rows = table._rows()[:USUAL_PLOTS] if ids is None else _find(table, ids)
    titles = list(map(str, table.ids_of(rows)))
    charts = gather(fit._fits, horizon, distinct_levels(level), rows, titles)
    _, time_col, target_col = table.columns
    x_label = f"{time_col}, days" if table.times.time_type.durations else str(time_col)
    return drawing.draw_forecasts(charts, x_label, str(target_col), ax)


def _find(table: LongTable, ids: Any) -> Ints:
    places = dict(zip(table.ids.to_list(), range(len(table.ids)), strict=True))
    one = isinstance(ids, str | bytes) or not np.iterable(ids)
    try:
        return np.array([places[each] for each in ([ids] if one else ids)], np.int64)
    except KeyError as error:
        raise ValueError(f"no series has the id {error.args[0]!r}") from None
