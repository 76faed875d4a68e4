"""Gathers rows into pieces of whole series, on disk if they are too many for memory."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from greyfast.files.rows import ID

HELD_BYTES = 512 << 20  # a table up to this size stays in memory
PIECE_ROWS = 4_000_000
_ROW_BYTES = 16  # what polars keeps for a string beside the text that it counts
_MARKS = 400  # ids sampled for each piece's worth of rows


class Pieces:
    """A partition by ranges of ids, which keeps the order of each series' rows.

    Each run of rows is bucketed by a sample of its ids, which is far quicker than sorting text,
    and written out. All the samples then cut the ids into ranges of equal size, and Parquet's
    statistics let a range skip most of each run.
    """

    def __init__(self) -> None:
        self._held: list[pl.DataFrame] = []
        self._runs: list[Path] = []
        self._marks: list[pl.Series] = []
        self._folder: TemporaryDirectory[str] | None = None

    def add(self, rows: pl.DataFrame) -> None:
        self._held.append(rows)
        size = sum(held.estimated_size() + _ROW_BYTES * len(held) for held in self._held)
        if size > (HELD_BYTES // 4 if self._runs else HELD_BYTES):
            self._spill()

    def __iter__(self) -> Iterator[tuple[pl.DataFrame, float]]:
        """Each piece, in the order of the ranges, and the share of all rows that it completes."""
        if not self._runs:
            yield pl.concat(self._held), 1
            return
        self._spill()
        cuts = (
            pl.concat(self._marks).sort().gather_every(_MARKS, _MARKS).unique(maintain_order=True)
        )
        runs = pl.scan_parquet(self._runs, glob=False, hive_partitioning=False)
        for done, (low, high) in enumerate(pairwise([None, *cuts, None]), 1):
            within = runs if low is None else runs.filter(pl.col(ID) >= pl.lit(low, cuts.dtype))
            within = (
                within if high is None else within.filter(pl.col(ID) < pl.lit(high, cuts.dtype))
            )
            if len(piece := within.collect()):
                yield piece, done / (len(cuts) + 1)

    def close(self) -> None:
        self._held.clear()
        if self._folder:
            self._folder.cleanup()

    def _spill(self) -> None:
        self._folder = self._folder or TemporaryDirectory(prefix="greyfast-")
        while self._held:
            run = self._held.pop(0)
            while self._held and len(run) + len(self._held[0]) <= PIECE_ROWS:
                run = run.vstack(self._held.pop(0))
            sample = run[ID].sample(math.ceil(len(run) * min(1, _MARKS / PIECE_ROWS)), seed=0)
            marks = pl.Series(sample.to_list(), dtype=sample.dtype).sort()  # frees the run's text
            if not run[ID].is_sorted():
                buckets = marks.search_sorted(run[ID]).to_numpy().astype(np.uint16)
                run = run.rechunk()[np.argsort(buckets, kind="stable").astype(np.uint32)]
            self._marks.append(marks)
            self._runs.append(Path(self._folder.name, f"{len(self._runs)}.parquet"))
            run.write_parquet(self._runs[-1], compression="lz4", row_group_size=1 << 15)


def cut(piece: pl.DataFrame, most_series: int) -> Iterator[pl.DataFrame]:
    """Divides a piece whose result would be too large, as with a long horizon."""
    ids = pl.col(ID)
    changes = (ids != ids.shift()).sum() + 1
    bounds = pl.len(), changes, ids.approx_n_unique()  # on the series, the cheapest first
    if any(piece.lazy().select(bound).collect().item() <= most_series for bound in bounds):
        yield piece
        return
    piece = piece.sort(ID, maintain_order=True)
    starts = piece.select(ids.ne_missing(ids.shift()).arg_true()).to_series()
    for start, end in pairwise([*starts.gather_every(most_series), len(piece)]):
        yield piece[start:end]
