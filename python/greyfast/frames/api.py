"""`greyfast.forecast` and `greyfast.fit`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from greyfast.data.horizon import Horizon
from greyfast.data.time.ticks import is_missing
from greyfast.frames.arguments import Models, distinct_levels, read_history, read_models, read_table
from greyfast.panel import Array
from greyfast.pipeline.fit import Fit
from greyfast.pipeline.forecaster import Forecaster, check_drivers
from greyfast.pipeline.intervals import Levels
from greyfast.pipeline.run import Forecast, columns_of, forecast_batch
from greyfast.status import Code, warn

if TYPE_CHECKING:
    from greyfast.frames.table import LongTable


def forecast(
    df: Any,
    models: Models | None = None,
    h: int | None = None,
    *,
    level: float | Sequence[float] | None = None,
    freq: Any = None,
    at: Any = None,
    fallback: Forecaster | None = None,
    duplicates: str | None = None,
    id_col: str = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    X_df: Any = None,
    X_cols: Sequence[str] | None = None,
    return_status: bool = False,
) -> Any:
    """Forecasts every series of a long table.

    Args:
        df: A pandas, polars or pyarrow table with a row for each reading, in any order.
        models: One forecaster or a list; `AutoGrey()` by default. Each gets a column, named by its
            class or its `alias`.
        h: How many steps to forecast after each series' last time; 6 by default.
        level: The levels of prediction intervals, in percent. Each adds two columns for each
            model, such as `GM11-lo-80` and `GM11-hi-80`.
        freq: The step of the forecast for irregular times. Regular ones must agree with it.
        at: In place of `h`, the times to forecast for every series.
        fallback: The model for series that fail or have suspect forecasts.
        duplicates: What different readings at one time mean: "mean", "first" or "last".
        id_col: The column that tells the series apart.
        time_col: The column of dates or numbers.
        target_col: The column of readings.
        X_df: The id, time and drivers at each time of the forecast, for models that take drivers.
        X_cols: The drivers' columns, in both tables. By default, the other columns of `X_df`.
        return_status: Whether to return a second table, with each series' status for each model.

    Returns:
        A table of the same kind as `df`, sorted by id: the id, the time and a column per model.
    """
    chosen, columns = read_models(models, (id_col, time_col)), (id_col, time_col, target_col)
    levels = distinct_levels(level)
    check_drivers(chosen, fallback, X_df is not None, "X_df=")
    table = read_table(df, columns, X_df, X_cols, freq, duplicates)
    horizon = _read_horizon(table, h, at)
    ticks = np.empty((table.readings.row_count, horizon.h), table.times.dtype)
    if X_df is not None:
        horizon = _with_future(horizon, X_df, table, horizon.ticks(table.readings.arrange()))
    results = forecast_batch(chosen, table.readings, horizon, fallback, ticks, levels)
    _drop_timeless(results, ticks)
    warn([result.outcome for result in results], table.ids_of)
    return _deliver(table, ticks, results, levels, return_status)


def fit(
    df: Any,
    models: Models | None = None,
    *,
    freq: Any = None,
    fallback: Forecaster | None = None,
    duplicates: str | None = None,
    id_col: str = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    X_cols: Sequence[str] | None = None,
) -> FrameFit:
    """Fits models to every series of a long table. The arguments are those of `forecast`.

    Where a model needs drivers, they are by default all the other columns of `df`.
    """
    chosen, columns = read_models(models, (id_col, time_col)), (id_col, time_col, target_col)
    table = read_history(df, chosen, fallback, columns, X_cols, freq, duplicates)
    fitted = FrameFit(table, chosen, fallback)
    warn([each._outcome for each in fitted._fits], table.ids_of)
    return fitted


class FrameFit:
    """Models fitted to a long table. Its results are tables of the same kind, sorted by id."""

    def __init__(
        self, table: LongTable, models: Sequence[Forecaster], fallback: Forecaster | None
    ) -> None:
        self._table = table
        table.readings = readings = table.readings.copy()
        self._data = readings.arrange()
        self._fits = [Fit(model, readings, self._data, "ragged", fallback) for model in models]

    def predict(
        self,
        h: int | None = None,
        *,
        level: float | Sequence[float] | None = None,
        at: Any = None,
        X_df: Any = None,
        return_status: bool = False,
    ) -> Any:
        """The table that `greyfast.forecast` would give."""
        if (X_df is None) == bool(self._table.driver_names):
            raise ValueError("X_df must be given if the fit has drivers, and only then")
        horizon, levels = _read_horizon(self._table, h, at), distinct_levels(level)
        ticks = horizon.ticks(self._data)
        if X_df is not None:
            horizon = _with_future(horizon, X_df, self._table, ticks)
        results = [fit._predict(horizon, levels) for fit in self._fits]
        _drop_timeless(results, ticks)
        news = [fit._news(result.outcome) for fit, result in zip(self._fits, results, strict=True)]
        warn(news, self._table.ids_of)
        return _deliver(self._table, ticks, results, levels, return_status)

    @property
    def status(self) -> Any:
        """A row for each series, and a column of statuses for each model."""
        return self._table.statuses([fit._outcome for fit in self._fits])

    @property
    def params(self) -> Any:
        """A row for each series, and a column such as `GM11-a` for each parameter of each model."""
        return self._per_model(lambda fit: fit.params)

    @property
    def limit(self) -> Any:
        """A row for each series, and a column of final values for each model."""
        return self._table.per_series({fit.model.name: fit.limit for fit in self._fits})

    def diagnostics(self) -> Any:
        """A row for each series, and a column such as `GM11-mape` for each in-sample check."""
        return self._per_model(lambda fit: fit._diagnose().per_series)

    def _per_model(self, figures_of: Callable[[Fit], Mapping[str, Array]]) -> Any:
        return self._table.per_series(
            {
                f"{fit.model.name}-{name}": values
                for fit in self._fits
                for name, values in figures_of(fit).items()
            }
        )

    @property
    def fitted(self) -> Any:
        """The readings, with a column of in-sample values for each model."""
        return self._table.per_reading({fit.model.name: fit._fitted().values for fit in self._fits})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fit, with its ids and readings, to a file that `greyfast.load` opens."""
        from greyfast.saving import frames

        frames.save(self, path)

    def plot(
        self,
        h: int | None = None,
        *,
        at: Any = None,
        X_df: Any = None,
        level: Any = 80,
        ids: Any = None,
        ax: Any = None,
    ) -> Any:
        """As `Fit.plot`, with every model, for the series with these `ids` or the first six."""
        from greyfast.plots.frames import plot_frame_fit

        return plot_frame_fit(self, h, at, X_df, level, ids, ax)

    def __repr__(self) -> str:
        names = ", ".join(fit.model.name for fit in self._fits)
        return f"<FrameFit of {names} to {self._table.readings.row_count:,} series>"


def _read_horizon(table: LongTable, h: int | None, at: Any) -> Horizon:
    horizon = Horizon.of_times(h, at, table.readings)
    if horizon.at is not None and len(horizon.at) > 1:
        raise ValueError("for a table, at= must be one list of times, which serves every series")
    return horizon


def _with_future(horizon: Horizon, X_df: Any, table: LongTable, ticks: Array) -> Horizon:
    from greyfast.frames.future import read_future

    return horizon._replace(future=read_future(X_df, table, ticks))


def _drop_timeless(results: Sequence[Forecast], ticks: Array) -> None:
    """Fails the series whose later times the time column cannot hold."""
    rows = np.flatnonzero(is_missing(ticks[:, -1]))
    for values, outcome, bands in results:
        values[rows] = np.nan
        if bands is not None:
            bands[:, :, rows] = np.nan
        outcome.codes[rows[outcome.codes[rows] <= Code.SUSPECT]] = Code.TOO_FAR


def _deliver(
    table: LongTable, ticks: Any, results: Sequence[Forecast], levels: Levels, return_status: bool
) -> Any:
    frame = table.per_time(ticks, columns_of(results, levels))
    if return_status:
        return frame, table.statuses([result.outcome for result in results])
    return frame
