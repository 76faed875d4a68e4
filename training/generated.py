"""Made-up series, which teach the network the kinds of data that the real ones lack.

Each function makes a row for each of `count` series, with settings drawn afresh for every row.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.special import expit

Floats = NDArray[np.float64]


class Maker:
    def __init__(self, random: np.random.Generator, count: int, n: int, h: int) -> None:
        self.random, self.count, self.n = random, count, n
        self.shape = count, n + h
        self.time = np.arange(n + h) / n  # the history runs from 0 to 1

    def between(self, low: float, high: float) -> Floats:
        return self.random.uniform(low, high, (self.count, 1))

    def sized(self, low: float, high: float) -> Floats:
        return np.exp(self.between(np.log(low), np.log(high)))

    def chance(self, share: float) -> NDArray[np.bool_]:
        return self.between(0, 1) < share

    def sign(self) -> Floats:
        return np.where(self.chance(0.5), 1.0, -1.0)

    def normal(self) -> Floats:
        return self.random.standard_normal(self.shape)

    def noise(self) -> Floats:
        """Independent errors, some of them heavy-tailed or lopsided."""
        z = self.normal()
        tails, skew = self.between(0, 0.2) * self.chance(0.45), self.between(-0.15, 0.3)
        z = z + skew * self.chance(0.35) * (z * z - 1)
        z = z * (1 + tails * np.minimum(z * z, 25)) / (1 + 2 * tails)
        if self.random.random() < 0.2:  # calm and stormy times
            z *= np.exp(
                self.standard(self.filtered(self.normal(), (3, self.n))) * self.between(0, 0.7)
            )
        return z

    def spells(self) -> Floats:
        """Holidays, snow and outages: bad readings, singly or in runs, that leave no trace."""
        x = np.zeros(self.shape)
        if self.random.random() < 0.4:
            steps, used = np.arange(self.shape[1]), self.chance(0.7)
            for _ in range(self.random.integers(1, 5)):
                first, length = self.between(0, self.shape[1]), self.sized(1, 1 + self.n / 10)
                inside = (steps >= first) & (steps < first + length) & used
                x += inside * (self.between(-1.3, 1) + self.normal() * self.between(0, 0.8))
        return x

    def filtered(self, shocks: Floats, memory: tuple[float, float], swings: bool = False) -> Floats:
        """Shocks that fade over so many steps. Eight rows share each setting, for speed."""
        out = np.empty_like(shocks)
        for first in range(0, self.count, 8):
            keep = np.exp(-np.exp(-self.random.uniform(*np.log(memory))))
            turn = 2 * np.pi / np.exp(self.random.uniform(np.log(4), np.log(self.n + 5)))
            poles = [1, -2 * keep * np.cos(turn), keep * keep] if swings else [1, -keep]
            out[first : first + 8] = lfilter([1], poles, shocks[first : first + 8])
        return out

    def events(self, per_history: Floats) -> Floats:
        return (self.random.random(self.shape) < per_history / self.n).astype(float)

    def standard(self, x: Floats) -> Floats:
        """Scaled by the whole run, so that no setting can be told from the history's size."""
        return x / (x.std(axis=1, keepdims=True) + 1e-9)

    def curve(self) -> Floats:
        """Lines, and saturating, S-shaped and accelerating curves, whose history spans 1."""
        t, end = self.time, self.time[-1]
        bend, start = self.sized(0.5, 6), self.between(0, 0.9)
        shapes = [
            (4, lambda: t + 0 * bend),
            (2, lambda: t + self.between(-2, 2) * np.maximum(t - self.between(0, end), 0)),
            (1.5, lambda: -np.exp(-bend * t)),
            (0.7, lambda: t / (t + self.sized(0.05, 2))),
            (
                0.7,
                lambda: sum(
                    -np.exp(-3 * bend * np.maximum(t - s, 0)) for s in (0, start, start**3)
                ),
            ),
            (0.7, lambda: np.log(t + self.sized(0.02, 1))),
            (1.5, lambda: expit(self.sized(3, 20) * (t - self.between(0.2, 1.2)))),
            (0.7, lambda: np.exp(-self.sized(2, 20) * np.exp(-bend * t))),
            (2.5, lambda: np.exp(self.sized(0.5, 5) * t / max(1, end / 1.4))),
            (0.7, lambda: np.maximum(t - start, 0) ** self.between(1.2, 3) + 0.05 * t),
            (0.4, lambda: -np.log(end * (1 + self.sized(0.01, 0.5)) - t)),
        ]
        shares = np.array([share for share, _ in shapes])
        chosen = self.random.choice(len(shapes), 3, p=shares / shares.sum())
        rows = self.random.integers(3, size=self.count)
        x = np.array([shapes[i][1]() for i in chosen])[rows, np.arange(self.count)]
        return (x - x[:, :1]) / np.ptp(x[:, : self.n], axis=1, keepdims=True)

    def pattern(self, period: float) -> Floats:
        """A cycle of unit size: smooth, ragged, peaked or saw-toothed, and drifting or steady."""
        length = round(period)
        turns = np.arange(self.shape[1]) / period + self.random.random()
        cycles = int(turns[-1]) + 1
        phases = np.arange(length) / length

        def shapes(lead: tuple[int, ...]) -> Floats:
            order = np.arange(length // 2 + 1)
            falloff = self.between(0, 2.5) + (length > 20) * self.between(0, 1.5)
            sizes = (order > 0) * np.maximum(order, 1) ** -falloff
            parts = self.random.standard_normal((*lead, self.count, order.size, 2)) @ [1, 1j]
            x = np.fft.irfft(parts * sizes, length)
            return x / x.std(axis=-1, keepdims=True).mean(axis=tuple(range(len(lead))))

        peaks = self.random.standard_normal((self.count, length)) ** 3 * self.chance(0.25)
        saw = 6 * ((phases + self.between(0, 1)) % 1) ** self.sized(0.3, 2) * self.sign()
        usual = shapes(()) + peaks * 0.5 + saw * self.chance(0.12)
        usual = self.standard(usual - usual.mean(axis=1, keepdims=True))
        drift = shapes((cycles,)).cumsum(axis=0) * self.sized(0.02, 0.4) * self.chance(0.55)
        table = usual + (drift - drift[-1]) / np.sqrt(max(1, cycles / 8))
        x = table[turns.astype(int), :, (turns % 1 * length).astype(int)].T
        if self.random.random() < 0.2:  # it is strong in some years, and may die away
            x *= 2 * expit(
                self.standard(self.filtered(self.normal(), (period, 10 * period)))
                * self.sized(0.3, 3)
            )
        return x * np.exp(self.between(-0.5, 0.5) * self.chance(0.3) * (self.time - 1))

    def seasons(self, cycles: Sequence[float], share: float) -> Floats:
        total = np.zeros(self.shape)
        for period in cycles:
            if period < 4 * self.shape[1]:
                total += self.pattern(period) * self.sized(0.2, 2) * self.chance(share)
        return total

    def wander(self) -> Floats:
        """What moves the level, in units of the noise."""
        n = self.n
        walk = self.noise().cumsum(axis=1) * self.sized(0.4 / np.sqrt(n), 3) * self.chance(0.45)
        lasting = self.standard(self.filtered(self.normal(), (0.7, n / 2)))
        sloping = self.filtered(self.normal(), (2, 3 * n)).cumsum(axis=1)
        steps = (self.events(self.between(0, 2)) * self.normal()).cumsum(axis=1)
        x = walk + lasting * self.sized(0.3, 6) * self.chance(0.45)
        x += self.standard(sloping) * self.sized(0.4, 20) * self.chance(0.2)
        x += steps * self.sized(1, 12) * self.chance(0.15)
        if self.random.random() < 0.3:
            swings = self.standard(self.filtered(self.normal(), (2, 60), swings=True))
            x += swings * self.sized(0.7, 20) * self.chance(0.3)
        return x

    def measurements(self, cycles: Sequence[float]) -> Floats:
        """Sums of noise, a wandering level, a curve and seasons."""
        x = self.noise() * np.where(self.chance(0.1), 0.1, 1) + self.wander()
        x += self.curve() * self.sign() * self.sized(0.7, 60) * self.chance(0.6)
        x += self.seasons(cycles, 0.65) * self.sized(0.5, 5) + self.spells() * self.sized(2, 10)
        return self.placed(x)

    def curves(self, cycles: Sequence[float]) -> Floats:
        """Settlement, wear and growth under the noise of an instrument."""
        size = self.sized(2, 600 if self.n < 60 else 60)
        noise = self.normal() + self.normal().cumsum(axis=1) * self.sized(0.03, 1) * self.chance(
            0.3
        )
        x = self.curve() * size * self.sign() + noise + self.seasons(cycles, 0.3)
        x += self.spells() * self.sized(1, 6) * self.chance(0.5)
        return np.where(self.chance(0.4), x, self.placed(x))

    def walks(self, cycles: Sequence[float]) -> Floats:
        """Ground that moves by fits and starts, and whose old trend may have ended."""
        moves = self.noise() * np.exp(self.between(-2, 1) * self.chance(0.5) * self.time)
        moves += (
            self.between(-1, 1) * self.chance(0.5) * expit(20 * (self.between(0, 1.5) - self.time))
        )
        x = moves.cumsum(axis=1) + self.normal() * self.sized(0.1, 3) * self.chance(0.6)
        return self.placed(x + self.seasons(cycles, 0.5) * self.sized(0.3, 3))

    def shifts(self, cycles: Sequence[float]) -> Floats:
        """A new product, a new sensor or a new owner: one level and then another, which lasts."""
        ratio = self.sized(0.1, 10) * self.chance(0.7)
        first = np.minimum(self.between(0.2, 1) * self.n, self.n - 2)
        level = np.where(np.arange(self.shape[1]) < first, ratio, 1)
        noise = self.noise() + self.wander() * self.chance(0.25) + self.seasons(cycles, 0.4) * 3
        return level + noise * self.sized(0.005, 0.15) * np.where(
            self.chance(0.7), level, level > 0
        )

    def waves(self, cycles: Sequence[float]) -> Floats:
        """Smooth swings that have come round too few times to be known as a season."""
        angle = 2 * np.pi * (self.time * self.between(0.8, 2.5) + self.between(0, 1))
        x = np.sin(angle) + self.between(0, 0.3) * np.sin(2 * angle + self.between(0, 7))
        return self.placed(x * self.sized(5, 40) + self.normal() + self.wander() * self.chance(0.3))

    def surveys(self, cycles: Sequence[float]) -> Floats:
        """Movements from a first survey, in which noise may be all that there is."""
        x = self.noise() + self.noise().cumsum(axis=1) * self.sized(0.1, 3) * self.chance(0.7)
        x += np.arange(self.shape[1]) * self.sign() * self.sized(0.02, 1) * self.chance(0.5)
        weather = self.standard(self.filtered(self.normal(), (1, 20)))
        x += self.seasons(cycles, 0.7) * self.sized(0.3, 3) * (1 + weather * self.between(0, 1))
        return x - x[:, :1]

    def floods(self, cycles: Sequence[float]) -> Floats:
        """Stores that fill in bursts, more in some seasons, and drain slowly."""
        wet = np.exp(self.seasons([c for c in cycles if c > 10], 0.8) * self.between(0.1, 0.8))
        rain = self.events(self.sized(0.03, 0.6) * self.n * wet) * np.exp(0.8 * self.normal())
        level = self.filtered(rain - rain.mean(axis=1, keepdims=True), (2, min(150, self.n)))
        for _ in range(self.random.integers(1, 3)):  # deep stores answer slowly
            level = self.standard(self.filtered(level, (0.2, 3 + self.n / 15)))
        slow = self.standard(self.filtered(self.normal(), (self.n / 20 + 1, self.n)))
        x = level + self.standard(self.filtered(slow, (1, 2 + self.n / 10))) * self.sized(0.05, 1.5)
        yearly = self.seasons([c for c in cycles if c > 10], 0.5)
        x += self.standard(self.filtered(yearly, (1, 2 + self.n / 30))) * self.between(0, 0.7)
        return self.placed(x + self.normal() * self.sized(0.0003, 0.15))

    def log_demand(self, cycles: Sequence[float]) -> Floats:
        x = self.wander() + self.curve() * self.sign() * self.sized(1, 30) * self.chance(0.6)
        x = self.standard(x - x[:, self.n - 1 : self.n]) * self.sized(0.02, 0.6)
        season = self.seasons(cycles, 0.8) * self.sized(0.03, 0.5)
        return x + season * np.where(self.chance(0.1), 4, 1)

    def sales(self, cycles: Sequence[float]) -> Floats:
        """Positive amounts whose parts multiply, with promotions and closed days."""
        x = self.log_demand(cycles) + self.noise() * self.sized(0.01, 0.35)
        x += (
            self.events(self.sized(0.3, 1 + self.n / 10)) * self.between(-1, 1.5) * self.chance(0.2)
        )
        return np.exp(np.clip(x + self.spells() * self.sized(0.2, 1.5), -12, 6))

    def counts(self, cycles: Sequence[float]) -> Floats:
        """From spare parts, which are mostly 0 and may go out of use, to patients and totals."""
        level = self.sized(0.08, 300) if self.random.random() < 0.5 else self.sized(0.08, 3)
        season = [] if self.random.random() < 0.4 else cycles
        rate = level * np.exp(np.clip(self.log_demand(season), -8, 4))
        life = expit(self.sized(3, 40) * self.sign() * (self.time - self.between(0.1, 1.1)))
        rate *= np.where(self.chance(0.25) & (level < 5), life + 0.01, 1)
        shape = self.sized(0.4, 20) * (1 + level)
        x = self.random.poisson(rate * self.random.gamma(shape, 1 / shape, self.shape)).astype(
            float
        )
        x *= np.where(self.chance(0.15) & (level < 1), np.ceil(np.exp(self.normal() + 1)), 1)
        return np.where(self.chance(0.05), x.cumsum(axis=1), x)

    def placed(self, x: Floats) -> Floats:
        """Moves series to a level: far from 0, near it, across it or cut off at it."""
        size = np.ptp(x[:, : self.n], axis=1, keepdims=True)
        low = x[:, : self.n].min(axis=1, keepdims=True)
        lifted = x - low + size * self.sized(0.05, 300)
        across = x - low - size * self.between(-0.3, 1.3)
        x = np.where(self.chance(0.7), np.maximum(lifted, 0), across)
        x = np.where(self.chance(0.1), x - x[:, :1], x)
        x = np.where(self.chance(0.02), np.maximum(across, 0), x)
        grain = np.abs(np.diff(x)).mean(axis=1, keepdims=True) * self.sized(0.3, 3) + 1e-9
        return np.where(self.chance(0.08), np.rint(x / grain), x)
