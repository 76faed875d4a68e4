"""Draws groups of windows, real and made up. Those of a group share a calendar and a horizon."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from training.generated import Floats, Maker

Choice = TypeVar("Choice")


class Group(NamedTuple):
    history: Floats  # a row for each window; NaN is a missing reading
    future: Floats
    cycles: tuple[float, ...]


class Calendar(NamedTuple):
    cycles: tuple[float, ...]
    lengths: tuple[int, int]
    horizons: tuple[int, int]


YEARS = Calendar((), (3, 60), (4, 12))
QUARTERS = Calendar((4,), (8, 120), (6, 12))
MONTHS = Calendar((12,), (14, 300), (10, 24))
WEEKS = Calendar((52,), (60, 1500), (13, 26))
HOURS = Calendar((24, 168), (100, 960), (36, 72))

CALENDARS = [
    (15, YEARS),
    (12, Calendar((), (40, 300), (10, 60))),
    (5, Calendar((), (300, 1800), (30, 300))),
    (2, Calendar((), (8, 100), (30, 120))),
    (7, QUARTERS),
    (22, MONTHS._replace(lengths=(14, 180))),
    (8, Calendar((7,), (14, 400), (7, 56))),
    (4, Calendar((7, 365.25), (450, 1800), (30, 200))),
    (1.5, Calendar((365.25,), (450, 1800), (30, 400))),
    (1, Calendar((5, 260.89), (30, 1200), (10, 100))),
    (2, Calendar((52.18,), (60, 500), (13, 60))),
    (2, Calendar((24, 168), (48, 900), (24, 168))),
    (0.5, Calendar((48, 336), (100, 1500), (48, 200))),
    (4, Calendar((), (3, 8), (4, 8))),
    (4, Calendar((12.6,), (30, 600), (3, 12))),
    (7, Calendar((0,), (20, 600), (10, 70))),  # any cycle
]
KINDS = [
    (30, Maker.measurements),
    (10, Maker.walks),
    (4, Maker.shifts),
    (3, Maker.waves),
    (8, Maker.surveys),
    (18, Maker.curves),
    (11, Maker.floods),
    (18, Maker.sales),
    (16, Maker.counts),
]
FILES = [
    (26, ("m4_yearly", YEARS._replace(lengths=(7, 60), horizons=(6, 6)))),
    (16, ("wdi_yearly", YEARS)),
    (16, ("m4_quarterly_short", QUARTERS)),
    (11, ("m4_monthly_short", MONTHS._replace(lengths=(14, 66)))),
    (15, ("m4_monthly_tails", MONTHS._replace(lengths=(36, 300)))),
    (7, ("m4_weekly", WEEKS)),
    (6, ("m4_hourly", HOURS)),
    (3, ("m4_daily_tails", Calendar((), (20, 400), (8, 40)))),
]
REAL_SHARE = 0.55


class Corpus(NamedTuple):
    """The training rows of one file, end to end."""

    values: Floats
    ends: np.ndarray
    lengths: np.ndarray

    @staticmethod
    def read(path: Path) -> "Corpus":
        table = pl.read_parquet(path).sort("unique_id", "ds")
        if "split" in table.columns:
            table = table.filter(pl.col("split") == "train")
        # A missing reading has no row, so a gap in the times ends a run.
        fresh = (pl.col("ds").diff() != 1) | (pl.col("unique_id") != pl.col("unique_id").shift())
        starts = np.flatnonzero(table.select(fresh.fill_null(True)).to_numpy())
        ends = np.append(starts[1:], len(table))
        return Corpus(table["y"].to_numpy(), ends, ends - starts)


class Source:
    def __init__(self, folder: Path, random: np.random.Generator) -> None:
        self.random = random
        self.corpora = {name: Corpus.read(folder / f"{name}.parquet") for _, (name, _) in FILES}

    def draw(self) -> Group:
        group = self._real() if self.random.random() < REAL_SHARE else self._generated()
        return self._with_gaps(group) if self.random.random() < 0.08 else group

    def _pick(self, choices: Sequence[tuple[float, Choice]]) -> Choice:
        shares = np.array([share for share, _ in choices])
        return choices[self.random.choice(len(choices), p=shares / shares.sum())][1]

    def _size(self, limits: tuple[int, int]) -> int:
        return int(np.exp(self.random.uniform(np.log(limits[0]), np.log(limits[1] + 1))))

    @staticmethod
    def _count(n: int) -> int:
        """Long windows cost more to make, so their groups are smaller."""
        return 128 if n < 300 else 96

    def _generated(self) -> Group:
        cycles, lengths, horizons = self._pick(CALENDARS)
        n, h = self._size(lengths), self._size(horizons)
        if cycles == (0,):
            period = n / np.exp(self.random.uniform(np.log(1.3), np.log(30)))
            cycles = (max(2, period if self.random.random() < 0.7 else round(period)),)
        # Sometimes a series has a cycle that nobody has mentioned.
        hidden = not cycles and self.random.random() < 0.15
        true_cycles = (max(2.0, n / self.random.uniform(0.8, 8)),) if hidden else cycles
        make: Callable[[Maker, Sequence[float]], Floats] = self._pick(KINDS)
        x = make(Maker(self.random, self._count(n), n, h), true_cycles)
        return Group(x[:, :n], x[:, n:], cycles)

    def _real(self) -> Group:
        name, (cycles, lengths, horizons) = self._pick(FILES)
        corpus, random = self.corpora[name], self.random
        while True:
            n, h = self._size(lengths), self._size(horizons)
            if (long_enough := np.flatnonzero(corpus.lengths >= n + h)).size >= 50:
                break
        rows = random.choice(long_enough, self._count(n))
        back = (corpus.lengths[rows] - n - h + 1) * random.random(rows.size)
        x = corpus.values[(corpus.ends[rows] - back.astype(int))[:, None] + np.arange(-n - h, 0)]
        if random.random() < 0.25:
            x, cycles = self._varied(Maker(random, rows.size, n, h), x, cycles)
        return Group(x[:, :n], x[:, n:], cycles)

    def _varied(
        self, make: Maker, x: Floats, cycles: tuple[float, ...]
    ) -> tuple[Floats, tuple[float, ...]]:
        """Real series that fall, are noisier, are counted, or have another calendar."""
        way = self.random.integers(5)
        change = np.abs(np.diff(x[:, : make.n])).mean(axis=1, keepdims=True)
        level = np.abs(x[:, : make.n]).mean(axis=1, keepdims=True) + 1e-9
        if way == 0:
            return np.where(make.chance(0.5), x[:, ::-1], make.placed(-x)), cycles
        if way == 1:
            return x + make.noise() * change * make.sized(0.3, 3), cycles
        if way == 2:
            rate = np.minimum(np.abs(x) / level, 100) * make.sized(0.3, 500)
            return self.random.poisson(rate).astype(float), cycles
        if way == 3:
            return x, () if cycles else (self._pick([(1, 4), (1, 7), (1, 12)]),)
        return x * np.exp(make.seasons(cycles, 1) * make.sized(0.03, 0.5)), cycles

    def _with_gaps(self, group: Group) -> Group:
        """Readings that are lost at random, or every other one from some time on."""
        history, random = group.history.copy(), self.random
        count, n = history.shape
        lost = random.random(history.shape) < random.uniform(0, 0.75, (count, 1)) ** 2
        if random.random() < 0.4:
            lost &= random.random(history.shape) < 0.2
            lost |= (np.arange(n, 0, -1) % 2 == 0) & (np.arange(n) > n * random.random((count, 1)))
        lost[:, [0, -1]] = False
        history[lost] = np.nan
        return group._replace(history=history)
