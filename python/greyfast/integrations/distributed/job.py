"""What is done to a partition of whole series, whichever library holds the partitions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw

from greyfast.frames.table import read_frame
from greyfast.models.baselines import Naive
from greyfast.partitions import Part, Vote, current_part
from greyfast.pipeline.solution import DriverUse
from greyfast.settings import Settings, config


class _StandIn(Naive):
    """A cheap model that accepts any table, for a poll."""

    _driver_use = DriverUse.OPTIONAL


@dataclass(frozen=True)
class Job:
    """A call of `forecast` or `cross_validate`, without its tables."""

    function: Callable[..., Any]
    options: dict[str, Any]
    settings: Settings

    @property
    def id_col(self) -> Any:
        return self.options["id_col"]

    @property
    def time_col(self) -> Any:
        return self.options["time_col"]

    @property
    def needs_order(self) -> bool:
        """Whether the rows' order, which a shuffle loses, can change the result."""
        return self.options["duplicates"] is not None

    def needs_poll(self, X_df: Any) -> bool:
        """Whether the call could be refused for what most series are like. See `poll`."""
        return self.options["freq"] is not None or X_df is not None

    def columns(self, offered: Sequence[Any], future: Sequence[Any] = ()) -> list[Any]:
        """The columns of `df` that are worth shuffling, given those of `X_df`."""
        if self.id_col not in offered:  # each partition would pass for a series
            raise ValueError(
                f"df has no column {self.id_col!r}: set id_col= to one of {list(offered)}"
            )
        models, drivers = self.options["models"], self.options["X_cols"] or future
        models = models if isinstance(models, list | tuple) else [models]
        uses = [getattr(model, "_driver_use", 0) for model in [*models, self.options["fallback"]]]
        if not drivers and DriverUse.REQUIRED in uses:
            return list(offered)
        wanted = {self.id_col, self.time_col, self.options["target_col"]}
        wanted.update([drivers] if isinstance(drivers, str) else drivers)
        # Where one is absent, the error should list them all.
        return [name for name in offered if name in wanted or not wanted <= set(offered)]

    def run(self, df: Any, X_df: Any = None) -> tuple[Sequence[Any], Part]:
        """The call's one or two tables, and what it has to say of these series."""
        frame = nw.from_native(df, eager_only=True)
        # The schema is fixed beforehand, so small integers cannot wait to be outgrown.
        times = frame.get_column(self.time_col) if self.time_col in frame.columns else None
        if times is not None and times.dtype.is_integer():
            frame = frame.with_columns(times.cast(nw.Int64))
        options = self.options if X_df is None else {**self.options, "X_df": X_df}
        token = current_part.set(part := Part([], []))
        try:
            engine, simd = self.settings.engine, self.settings.simd
            with config(threads=1, engine=engine, simd=simd, progress=False):
                result = self.function(frame.to_native(), **options)
        finally:
            current_part.reset(token)
        return result if options["return_status"] else [result], part

    def poll(self, df: Any, X_df: Any = None) -> list[Vote]:
        """These series' say in whether `freq` or `X_df` is wrong for the table as a whole."""
        cheap = {"models": _StandIn(), "fallback": None, "level": None, "return_status": False}
        cheap = {name: cheap.get(name, value) for name, value in self.options.items()}
        return replace(self, options=cheap).run(df, X_df)[1].votes


def read_local(X_df: Any, library: str) -> nw.DataFrame[Any]:
    """An `X_df` that is not of the same kind as `df`."""
    try:
        return read_frame("X_df", X_df)
    except TypeError:
        raise TypeError(
            f"X_df must be a {library} frame, as df is, or a table in memory, not "
            f"{type(X_df).__name__} from {type(X_df).__module__}"
        ) from None
