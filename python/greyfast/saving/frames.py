"""Fits to long tables, packed for `greyfast.saving` and unpacked again."""

from typing import Any

import numpy as np

from greyfast.frames.api import FrameFit
from greyfast.frames.arguments import read_models
from greyfast.frames.columns import Column, TimeColumn, wrap
from greyfast.frames.table import Columns, LongTable
from greyfast.saving import archive
from greyfast.saving.columns import LIBRARIES
from greyfast.saving.fits import pack_fits, unpack_fits
from greyfast.saving.objects import pack_objects, unpack_objects
from greyfast.saving.readings import unpack_readings
from greyfast.saving.record import Record


def save(fit: FrameFit, path: archive.FilePath) -> None:
    table = fit._table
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
        "id_order": table._id_order,
        "time_type": pack(table.times._example.to_native()),
    }
    archive.write(path, tree | pack_fits(fit._fits))


def unpack_frame_fit(record: Record) -> FrameFit:
    fit = FrameFit.__new__(FrameFit)
    fit._table = table = _unpack_table(record)
    fit._data = table.readings.arrange()
    fit._fits = unpack_fits(record, table.readings, fit._data, "ragged")
    models: Any = [each.model for each in fit._fits]
    read_models(models, table.columns[:2])
    return fit


def _unpack_table(record: Record) -> LongTable:
    table = LongTable.__new__(LongTable)
    table.readings = readings = unpack_readings(record.part("readings"))
    table.columns = Columns(*unpack_objects(record.value("columns", list)))
    table.driver_names = unpack_objects(record.value("driver_columns", list))
    record.require(len(set(table.columns)) == 3, "columns")
    record.require(len(table.driver_names) == readings.driver_count, "driver_columns")
    as_text = all(isinstance(name, str) for name in (*table.columns, *table.driver_names))
    record.require(as_text or record["library"] == "pandas", "columns", "are not text")

    table.ids = _unpack_column(record, "ids", table.columns.id_col)
    record.require(len(table.ids) == readings.row_count, "ids")
    table._id_order = None
    if record["id_order"] is not None:
        table._id_order = record.indices(
            "id_order", np.int64, readings.row_count, readings.row_count
        )
        record.require(np.bincount(table._id_order, minlength=readings.row_count).all(), "id_order")

    times = readings.times
    record.require(times and times.ticks.row_count == readings.row_count, "readings")
    assert times is not None
    example = _unpack_column(record, "time_type", table.columns.time_col)
    table.times = TimeColumn(example, times.time_type, times.ticks.values.dtype)
    table.times.write(times.ticks.values[:1])  # a type that cannot hold the times fails here
    return table


def _unpack_column(record: Record, entry: str, name: str) -> Column:
    _, unpack = LIBRARIES[record.choice("library", LIBRARIES)]
    return wrap(unpack(record.part(entry))).alias(name)
