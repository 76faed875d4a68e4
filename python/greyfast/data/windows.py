"""The early parts of series, from which their later readings are forecast."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from greyfast.data.drivers import Drivers
from greyfast.data.horizon import Horizon
from greyfast.data.readings import Arranged, Readings, Times, cut_by_load
from greyfast.kernels import series as kernels
from greyfast.panel import Array, Floats, Ints, Panel, Rows, offsets_of, runs


class Windows(NamedTuple):
    """A window becomes a series of its own, so no model can see what came after it."""

    series: Ints  # the series that each window is the start of
    start: Ints  # where that series lies among the arranged readings
    known: Ints  # how many readings the window holds: at least 1
    left: Ints  # how many come after it: at least 1

    @staticmethod
    def before_the_end(series: Panel, held_out: Ints) -> Windows:
        """For each series in turn, the windows that leave out so many readings and keep some."""
        known = (series.lengths[:, None] - held_out).ravel()
        owner = np.repeat(np.arange(series.row_count), held_out.size)
        windows = Windows(owner, series.bounds[owner], known, np.tile(held_out, series.row_count))
        return windows if known.min(initial=1) > 0 else windows.take(np.flatnonzero(known > 0))

    def take(self, rows: Rows) -> Windows:
        return Windows._make(field[rows] for field in self)

    def on_schedules(self, data: Arranged) -> tuple[Windows, Array]:
        """The same windows as parts of the series' times, and those times."""
        assert data.timeline is not None
        ticks, schedule = data.timeline.ticks, data.timeline.clock.schedule
        return self._replace(start=ticks.bounds[schedule[self.series]]), ticks.values

    def following(self, values: Array, h: int) -> Array:
        """The `h` values after each window. The last one repeats where there are fewer."""
        end = self.start + self.known
        if values.ndim == 1 and (self.left >= h).all():
            return kernels.copy_runs(values, end, np.full(end.size, h)).values.reshape(-1, h)
        index = end + np.minimum(np.arange(h)[:, None], self.left - 1)  # long rows are quicker
        later: Array = values.take(index.T, axis=0)
        return later

    def tasks(self, data: Arranged, h: int) -> Iterator[tuple[Rows, Readings, Horizon]]:
        """Batches of the windows, each with the horizon of its next `h` readings."""
        even, cycles = data.even()[self.series], data.cycles()
        if data.timeline:  # a model may want the times of the others as they were
            even &= data.timeline.plain[data.timeline.clock.schedule[self.series]]
        for piece in cut_by_load(offsets_of(self.known + h), data.driver_count):
            for is_even in True, False:
                chosen = even[piece] == is_even
                if chosen.any():
                    rows = piece if chosen.all() else piece.start + np.flatnonzero(chosen)
                    yield rows, *self.take(rows)._task(data, cycles, h, is_even)

    def _task(
        self, data: Arranged, cycles: Floats | None, h: int, even: bool
    ) -> tuple[Readings, Horizon]:
        times = at = drivers = future = None
        if data.timeline and not even:  # each is then resampled by its own mean interval
            timed, ticks = self.on_schedules(data)
            heads = kernels.copy_runs(ticks, timed.start, self.known)
            times = Times(heads, data.timeline.time_type, data.timeline.rules.for_parts())
            at = timed.following(ticks, h)
        if data.drivers is not None:
            future = self.following(data.drivers, h)
            drivers = Drivers(data.drivers[runs(self.start, self.known)], future)
        heads = kernels.copy_runs(data.series.values, self.start, self.known)
        cycles = None if cycles is None or times else cycles[self.series]
        return Readings(heads, times, drivers, cycles), Horizon(h, at, future)
