"""Fits to long tables."""

from typing import Any

import numpy as np

from greyfast.frames.api import FrameFit
from greyfast.frames.arguments import read_models
from greyfast.frames.columns import Column, TimeColumn, wrap
from greyfast.frames.table import Columns, LongTable
from greyfast.pipeline.state import FitState
from greyfast.record import Record
from greyfast.saving import archive
from greyfast.saving.columns import LIBRARIES
from greyfast.saving.fits import pack_states, unpack_states
from greyfast.saving.objects import pack_objects, unpack_objects
from greyfast.saving.readings import unpack_readings


def save(table: LongTable, states: list[FitState], path: archive.FilePath) -> None:
    library = str(table.ids.implementation)
    if library not in LIBRARIES:
        raise TypeError(f"cannot save a fit to a {library} table: pickle the fit")
    pack, _ = LIBRARIES[library]
    tree = {
        "kind": "table",
        "library": library,
        "columns": pack_objects(list(table.columns)),
        "driver_columns": pack_objects(list(table.driver_names)),
        "ids": pack(table.ids.to_native()),
        "id_order": table.id_order,
        "time_type": pack(table.times.example.to_native()),
    }
    archive.write(path, tree | pack_states(states))


def unpack_frame_fit(record: Record) -> FrameFit:
    table = _SavedTable(record)
    states = unpack_states(record, table.readings)
    models: Any = [state.model for state in states]
    read_models(models, table.columns[:2])
    return FrameFit(table, states)


class _SavedTable(LongTable):
    """A table that comes from a file and not from a frame."""

    def __init__(self, record: Record) -> None:
        self.readings = unpack_readings(record.part("readings"))
        count, times = self.readings.row_count, self.readings.times
        self.columns = Columns(*unpack_objects(record.value("columns", list)))
        self.driver_names = unpack_objects(record.value("driver_columns", list))
        record.require(len(set(self.columns)) == 3, "columns")
        record.require(len(self.driver_names) == self.readings.driver_count, "driver_columns")
        as_text = all(isinstance(name, str) for name in (*self.columns, *self.driver_names))
        record.require(as_text or record["library"] == "pandas", "columns", "are not text")

        self.ids, self.id_order = _unpack_column(record, "ids", self.columns.id_col), None
        record.require(len(self.ids) == count, "ids")
        if record["id_order"] is not None:
            self.id_order = record.indices("id_order", np.int64, count, count)
            record.require(np.bincount(self.id_order, minlength=count).all(), "id_order")

        record.require(times and times.ticks.row_count == count, "readings")
        assert times is not None
        example = _unpack_column(record, "time_type", self.columns.time_col)
        self.times = TimeColumn(example, times.time_type, times.ticks.values.dtype)
        self.times.write(times.ticks.values[:1])  # a type that cannot hold the times fails here


def _unpack_column(record: Record, entry: str, name: str) -> Column:
    _, unpack = LIBRARIES[record.choice("library", LIBRARIES)]
    return wrap(unpack(record.part(entry))).alias(name)
