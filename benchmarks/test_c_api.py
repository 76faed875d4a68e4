"""The C library against the Python call. Its outputs are new in each round, as Python's are.

The C side is called through ctypes, which is counted against it and is most of one series' time.
"""

from ctypes import addressof, c_char

import c_library as c
import numpy as np
import pytest
from baselines import grey
from conftest import LOOP, OURS
from inputs import growing_series

import greyfast as gf

H = 6
PYTHON = "the Python call"


def address(array):
    return addressof(c_char.from_buffer(array))  # quicker than array.ctypes


def in_c(function, y, *model):
    series = c.series(y)

    def work():
        forecast, status = np.empty((len(y), H)), np.empty(len(y), np.uint8)
        function(*model, series, H, address(forecast), address(status))
        return forecast

    c.configure(1, gf.info()["simd"].encode())
    return work


def run(race, name, contender, y, model, ours):
    work = {OURS: ours, PYTHON: lambda: model.forecast(y, H), LOOP: lambda: grey.numba_loop(y, H)}
    name = f"{name} in C, {len(y):,} series of {y.shape[1]}, per series"
    forecast = race(name, contender, work[contender], len(y))
    np.testing.assert_allclose(forecast, model.forecast(y, H), rtol=1e-8)


@pytest.mark.parametrize("contender", [OURS, PYTHON, LOOP])
@pytest.mark.parametrize("count", [1, 1_000, 1_000_000])
def test_gm11(race, count, contender):
    y = growing_series(count, 12)
    run(race, "GM(1,1)", contender, y, gf.GM11(), in_c(c.forecast_grey, y, c.grey("GM11")))


@pytest.mark.parametrize("contender", [OURS, PYTHON])
@pytest.mark.parametrize("count", [1, 1_000, 1_000_000])
def test_gm11_with_gaps(race, count, contender):
    y = growing_series(count, 12)
    y[:, 7] = np.nan
    ours = in_c(c.forecast_grey, y, c.grey("GM11"))
    run(race, "GM(1,1) with gaps", contender, y, gf.GM11(), ours)


@pytest.mark.parametrize("contender", [OURS, PYTHON])
@pytest.mark.parametrize("count", [1, 1_000, 1_000_000])
def test_autogrey(race, count, contender):
    y = growing_series(count, 12)
    run(race, "AutoGrey", contender, y, gf.AutoGrey(), in_c(c.forecast_auto, y, 1))


@pytest.mark.parametrize("contender", [OURS, PYTHON])
@pytest.mark.parametrize("count", [1, 100])
def test_hybrid(race, count, contender):
    y = growing_series(count, 20)
    ours = in_c(c.forecast_hybrid, y, c.grey("GM11"), c.network("GABP", 5), 0)
    run(race, "The hybrid", contender, y, gf.Hybrid(gf.GM11(), gf.Lagged(gf.GABP())), ours)
