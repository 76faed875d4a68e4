"""Seeded inputs for the races."""

from functools import partial

import numpy as np


def growing_series(count, length):
    random = np.random.default_rng(count + length)
    growth = random.uniform(0.1, 0.8, (count, 1)) * np.linspace(0, 1, length)
    return random.uniform(10, 1000, (count, 1)) * np.exp(
        growth + random.normal(0, 0.01, growth.shape)
    )


def with_gaps(y):
    """A tenth of the readings are missing, at random."""
    return np.where(np.random.default_rng(y.size).random(y.shape) < 0.1, np.nan, y)


def uneven_times(count, length):
    """Whole days, from 3 to 29 apart."""
    return np.random.default_rng(count).integers(3, 30, (count, length)).cumsum(axis=1)


def tables(count, rows, inputs):
    """Smooth functions with a little noise, already on [-1, 1]."""
    random = np.random.default_rng(count + rows + inputs)
    X = random.uniform(-1, 1, (count, rows, inputs))
    y = np.sin((X * random.normal(0, 0.7, (count, 1, inputs))).sum(axis=2))
    return X, 0.9 * y + random.normal(0, 0.02, y.shape)


def start_for(inputs, units):
    draw = partial(np.random.default_rng(0).uniform, -0.5, 0.5)
    return [(draw((units, inputs)), draw(units)), (draw((1, units)), draw(1))]
