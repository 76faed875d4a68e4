"""Gathers what `FrameFit.plot` draws."""

from typing import Any

import numpy as np

from greyfast.data.horizon import Horizon
from greyfast.frames.table import LongTable
from greyfast.panel import Ints
from greyfast.pipeline.results import Levels
from greyfast.pipeline.state import FitState
from greyfast.plots import drawing
from greyfast.plots.fits import USUAL_PLOTS, gather


def plot_frame_fit(
    table: LongTable, fits: list[FitState], horizon: Horizon, levels: Levels, ids: Any, ax: Any
) -> Any:
    rows = table.by_id()[:USUAL_PLOTS] if ids is None else _find(table, ids)
    titles = list(map(str, table.ids_of(rows)))
    charts = gather(fits, horizon, levels, rows, titles)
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
