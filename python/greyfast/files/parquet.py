"""Parquet."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from greyfast.files.source import ROW, Batch, Source

BATCH_CELLS = 12_000_000
_SAMPLE_CELLS = 150_000


class Parquet(Source):
    form = "Parquet"
    typed = True

    def __init__(self, path: Path) -> None:
        self._scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        self.names = self._scan.collect_schema().names()
        self._rows: int = self._scan.select(pl.len()).collect().item()

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        size = max(1, BATCH_CELLS // max(3, len(columns)))
        for start in range(0, self._rows, size):
            yield self._batch(columns, start, size)

    def sample(self) -> Batch:
        return self._batch(range(len(self.names)), 0, max(1_000, _SAMPLE_CELLS // len(self.names)))

    def _batch(self, columns: Sequence[int], start: int, size: int) -> Batch:
        chosen = self._scan.select(pl.nth(column).alias(str(column)) for column in columns)
        cells = chosen.slice(start, size).collect()
        texts = pl.selectors.by_dtype(pl.Categorical, pl.Enum, pl.Binary)
        cells = cells.with_columns(texts.cast(pl.String, strict=False))
        share = min(1, (start + size) / max(1, self._rows))
        return Batch(cells.with_row_index(ROW, start + 1), share)
