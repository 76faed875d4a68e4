"""Parquet, with the types that pandas adds to it."""

import base64
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
import polars as pl

from greyfast.files.options import Options, listed
from greyfast.files.source import ROW, Batch, Source
from greyfast.files.zones import Offsets

BATCH_CELLS = 12_000_000
_SAMPLE_CELLS = 150_000
_ODD_OFFSET = r"[+-]\d\d:(?!00)\d\d"  # such as +05:30, for which polars has no zone
_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"


class Parquet(Source):
    form = "Parquet"
    typed = True

    def __init__(self, path: Path, options: Options) -> None:
        with path.open("rb") as file:
            facts = pl.read_parquet_metadata(file)
        arrow_schema = base64.b64decode(facts.get("ARROW:schema", ""))
        self._has_odd_offset = bool(re.search(_ODD_OFFSET.encode(), arrow_schema))
        self._markers = pl.Series(listed(options.missing)).cast(pl.Float64, strict=False)
        with self._any_zone():
            self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
            schema = self._scan.collect_schema()
            self._rows: int = self._scan.select(pl.len()).collect().item()
            self._columns = [self._plain(*column) for column in enumerate(schema.dtypes())]
        self.names = schema.names()
        # pandas stores an index that counts only as its bounds. With a name, it means something.
        self._ranges: dict[int, range] = {}
        for index in json.loads(facts.get("pandas", "{}")).get("index_columns", ()):
            if isinstance(index, dict) and index["name"] not in (None, *self.names):
                steps = range(index["start"], index["stop"], index["step"])
                if len(steps) == self._rows:
                    self._ranges[len(self.names)] = steps
                    self.names.append(str(index["name"]))

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        size = max(1, BATCH_CELLS // max(3, len(columns)))
        for start in range(0, self._rows, size):
            yield self._batch(columns, start, size)

    def sample(self) -> Batch:
        return self._batch(range(len(self.names)), 0, max(1_000, _SAMPLE_CELLS // len(self.names)))

    def _batch(self, columns: Sequence[int], start: int, size: int) -> Batch:
        chosen = [self._column(column, start).alias(str(column)) for column in columns]
        with self._any_zone():
            cells = self._scan.slice(start, size).select(chosen).collect()
        share = min(1, (start + size) / max(1, self._rows))
        return Batch(cells.with_row_index(ROW, start + 1), share)

    def _column(self, column: int, start: int) -> pl.Expr:
        if steps := self._ranges.get(column):
            return steps[start] + steps.step * pl.int_range(pl.len())
        return self._columns[column]

    def _plain(self, column: int, dtype: Any) -> pl.Expr:
        """The column as text, numbers or times, where it is one of these in another form."""
        cells = pl.nth(column)
        if isinstance(dtype, pl.Extension):
            cells = cells.ext.storage()
            if dtype.ext_name() == "pandas.period":
                return _period_starts(cells, json.loads(dtype.ext_metadata() or "{}")["freq"])
            dtype = dtype.ext_storage()
        if dtype in (pl.Categorical, pl.Enum, pl.Null):
            return cells.cast(pl.String)
        if dtype == pl.Binary:
            return cells.map_batches(_as_text, pl.String, is_elementwise=True)
        if dtype in (pl.Float16, pl.Float32) and len(self._markers):  # -999.9 is stored rounded
            return cells.replace(self._markers.drop_nulls().cast(dtype), None)
        if isinstance(dtype, pl.Datetime) and re.fullmatch(_ODD_OFFSET, dtype.time_zone or ""):
            moments, offsets = cells.cast(pl.Int64).cast(pl.Datetime(dtype.time_unit)), Offsets()
            shift = datetime.strptime(str(dtype.time_zone), "%z").utcoffset()
            assert shift is not None
            offsets.add(self._scan.select(moments.unique()).collect().to_series(), shift)
            return moments.cast(pl.Datetime(dtype.time_unit, offsets.zone() or "UTC"))
        return cells

    @contextmanager
    def _any_zone(self) -> Iterator[None]:
        """polars panics at an odd offset unless this switch is on, and has no keyword for it."""
        switched = self._has_odd_offset and _ANY_ZONE not in os.environ
        if switched:
            os.environ[_ANY_ZONE] = "1"
        try:
            yield
        finally:
            if switched:
                os.environ.pop(_ANY_ZONE, None)


def _period_starts(ordinals: pl.Expr, freq: str) -> pl.Expr:
    """pandas numbers periods from 1970. A suffix names the month or the day on which they end."""
    unit, _, end = freq.lstrip("0123456789").upper().partition("-")
    if unit in ("Y", "A", "Q", "M"):
        early = 11 - "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC".index(end or "DEC") // 3
        months = ordinals * {"M": 1, "Q": 3}.get(unit, 12) - early
        return pl.date(1970 + months // 12, 1 + months % 12, 1)
    if unit == "W":
        return (7 * ordinals - 10 + "SUNMONTUEWEDTHUFRISAT".index(end or "SUN") // 3).cast(pl.Date)
    if unit == "B":
        return ((ordinals + 3) // 5 * 7 + (ordinals + 3) % 5 - 3).cast(pl.Date)
    if unit == "D":
        return ordinals.cast(pl.Date)
    unit = {"MIN": "m", "T": "m", "L": "ms", "U": "us", "N": "ns"}.get(unit, unit.lower())
    nanoseconds = int(np.timedelta64(1, unit) / np.timedelta64(1, "ns"))  # type: ignore[call-overload]
    return (ordinals * nanoseconds).cast(pl.Datetime("ns"))


def _as_text(cells: pl.Series) -> pl.Series:
    """Bytes are text that an old program has not marked as such, or else a UUID or a code."""

    def spell(cell: bytes) -> str:
        if (text := cell.decode(errors="surrogateescape")).isprintable():
            return text
        return str(UUID(bytes=cell)) if len(cell) == 16 else cell.hex()

    distinct = cells.drop_nulls().unique()
    texts = pl.Series(list(map(spell, distinct)), dtype=pl.String)
    return cells.replace_strict(distinct, texts, default=None, return_dtype=pl.String)
