"""The calendar kernel and its twin read every kind of schedule alike, and soundly."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf
from greyfast.kernels.calendars import Search, find_calendars
from greyfast.kernels.series import Spacing
from greyfast.panel import Panel

DAY = 86_400_000_000


def schedules(count=1500):
    """Regular dates with some mix of jitter, gaps, strays and shifts, and some at random."""
    random, rows = np.random.default_rng(5), []
    regular = [
        pd.date_range("1969-02-01", periods=90, freq=freq, unit="us").asi8
        for freq in ("s", "15min", "h", "bh", "D", "B", "W", "12D", "MS", "ME", "BME", "QS", "YE")
    ]
    for _ in range(count):
        ticks = regular[random.integers(len(regular))][: random.choice([1, 2, 3, 5, 9, 14, 40, 90])]
        step = np.diff(ticks).min(initial=400 * DAY)
        grain = random.choice([1, DAY if step > DAY else 1])
        jitter = random.choice([0, 0, 1e-5, 0.05, 0.1, 0.3, 2]) * random.uniform(-1, 1, ticks.size)
        jitter += random.choice([0, 0, 0.4]) * (random.random(ticks.size) < 0.05)
        jitter += random.choice([0, 0, 0, 0.04, 0.45]) * (np.arange(ticks.size) > 20)
        ticks = ticks + np.rint(jitter * step / grain).astype(np.int64) * grain
        kept = random.random(ticks.size) < random.choice([1, 1, 0.9, 0.4])
        kept[0] = True
        stray = [-40_000 * DAY] * (random.random() < 0.1)
        rows.append(np.unique(np.append(ticks[kept], stray).astype(np.int64)))
    return Panel.from_lengths(np.concatenate(rows), np.array([row.size for row in rows]))


SEARCHES = {
    "dates": Search(DAY, True, False, False, False, 0, 0.0),
    "durations": Search(DAY, False, False, True, False, 0, 0.0),
    "numbers": Search(0, False, True, True, False, 0, 0.0),
    "sparse dates": Search(DAY, True, False, True, True, 0, 0.0),
    "sparse months": Search(DAY, True, False, True, True, 1, 1.0),
    "sparse numbers": Search(0, False, True, True, True, 0, 0.0),
}


def find(search):
    ticks = schedules()
    return find_calendars(ticks.like(ticks.values / DAY) if search.floats else ticks, search)


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_numba_agrees(search):
    if not gf.info()["available_simd"]:
        pytest.skip("there is no compiled core")
    with gf.config(engine="cpp"):
        positions, found = find(search)
    with gf.config(engine="numba"):
        twin_positions, twin = find(search)
    assert_array_equal(twin[:3], found[:3])
    assert_allclose(twin_positions.values, positions.values, rtol=1e-9, atol=1e-9)
    assert_allclose(twin.step, found.step, rtol=1e-12)
    assert_allclose(twin.misfit, found.misfit, atol=1e-9)
    assert_allclose(twin.late, found.late, rtol=1e-9, atol=1e-9 if search.floats else 2)


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_positions_rise_and_match_their_spacing(search):
    positions, found = find(search)
    assert {Spacing.EVEN, Spacing.GAPPY, Spacing.UNEVEN} <= set(found.spacing)
    for row, spacing in zip(
        np.split(positions.values, positions.bounds[1:-1]), found.spacing, strict=True
    ):
        assert np.isnan(row).any() == (spacing == Spacing.STRAYS)
        if spacing != Spacing.STRAYS:
            assert (np.diff(row) > 0).all()
            assert row[-1] % 1 == 0
        if spacing < Spacing.UNEVEN:
            assert (row == np.arange(row.size)).all() == (spacing == Spacing.EVEN)
