"""The default on readings as they really come, with its network and without it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")


@pytest.fixture(params=[True, False], ids=["network", "plain"])
def model(request):
    return gf.AutoGrey(network=request.param)


@pytest.fixture
def noise():
    return np.random.default_rng(0).standard_normal


def dated(model, y, h, freq="MS", **options):
    t = pd.date_range("2024-01-01", periods=np.shape(y)[-1], freq=freq)
    return model.forecast(y, h, t=t, **options)


def wave(t, period):
    return np.sin(2 * np.pi * t / period)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "y", [[12, 10.4, 8.9, 7.1, 5.6, 4, 2.4, 0.9], [14, 12.5, 10.8, 9.1, 7.6, 5.9, 4.2, 2.7, 1.1]]
)
def test_a_steady_trend_goes_through_zero(model, y, sign):
    line = y[-1] - 1.6 * np.arange(1, 7)
    for factor in sign, 10 * sign, 1000 * sign:
        assert_allclose(model.forecast(factor * np.array(y)) / factor, line, atol=1)


def test_so_does_one_that_is_read_in_whole_numbers(model):
    y = [807, 746, 667, 602, 533, 461, 391, 322, 254, 176, 109, 38]
    assert_allclose(model.forecast(y, 3), [-32, -102, -172], atol=10)


@pytest.mark.parametrize(
    "y",
    [
        [31, 24, 25, 16, 15, 9, 8, 2],
        [5.5, 0, 0, 7.5, 6.1, 4.4, 3.1, 1.5, 0.2],
        [40.2, 26.8, 18.3, 12.1, 8.4, 5.3, 3.7, 2.4],
    ],
    ids=["counts", "has rested on 0", "slows down"],
)
def test_other_series_keep_their_side(model, y):
    assert np.min(model.forecast(y, 24, level=99)) >= 0
    assert np.max(model.forecast(np.negative(y), 24, level=99)) <= 0


T = np.arange(42.0)
LAST_READINGS = {  # the course, its length and noise, and the odd reading
    "a year of 100": (100 + 0 * T, 12, 3, 300),
    "spike": (20 + 0 * T, 36, 2, 100),
    "slipped decimal": (60 * (1 - np.exp(-0.15 * T)), 16, 0.1, 535.8),
    "lost digit": (600 * (1 - np.exp(-0.15 * T)), 13, 1, 49.54),
    "part of a month": (1000 + 10 * T, 24, 15, 365),
    "no reading": (12 + 0 * T, 20, 0.03, -9999),
    "in a season": (100 + 40 * wave(T, 12), 36, 3, 400),
}


@pytest.mark.parametrize("name", LAST_READINGS)
def test_a_last_reading_off_its_course_is_doubted(model, noise, name):
    course, n, size, last = LAST_READINGS[name]
    y, old = np.append(course[: n - 1] + size * noise(n - 1), last), course[n : n + 6]
    with pytest.warns(gf.ForecastWarning, match="doubtful"):
        forecast, lower, upper, status = dated(model, y, 6, level=80, return_status=True)
    assert status == "doubtful"
    assert (np.minimum(old - 3 * size, last) <= forecast).all()
    assert (forecast <= np.maximum(old + 3 * size, last)).all()
    assert (lower <= np.minimum(old, last)).all()
    assert (np.maximum(old, last) <= upper).all()


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@pytest.mark.parametrize("t", [None, np.cumsum(np.random.default_rng(1).uniform(1, 3, 12))])
def test_doubt_is_no_failure_and_keeps_its_forecast(model, noise, t):
    y = np.array([100 + 3 * noise(12)] * 2)
    y[0, -1] = 300
    expected = model.forecast(y, t=t, level=80)
    *found, status = model.forecast(y, t=t, level=80, fallback=gf.Naive(), return_status=True)
    fit = model.fit(y, t=t, fallback=gf.Naive())
    assert status.tolist() == fit.status.tolist() == ["doubtful", "ok"]
    assert_array_equal(found, expected)
    assert_array_equal(fit.predict(level=80), expected)
    assert np.isfinite([*fit.params.values(), fit.fitted[:, -1]]).all()
    for wrapped in gf.Rolling(model), gf.Hybrid(model, gf.Markov()):
        forecast, status = wrapped.forecast(y, t=t, return_status=True)
        assert np.isfinite(forecast).all()
        assert status[0] == "doubtful"


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@pytest.mark.parametrize("n", [5, 6, 8, 12, 40])
def test_few_clean_series_are_doubted(n):
    random = np.random.default_rng(n)
    z = random.standard_normal((4000, n))
    clean = [
        *(100 + z, z, z.cumsum(axis=1), z + np.arange(n), np.exp((0.05 + 0.1 * z).cumsum(axis=1))),
        *(random.poisson(rate, z.shape) for rate in (0.2, 1, 3, 20)),
        (z > 0.8) * random.geometric(0.2, z.shape),
        np.round(12 + 0.4 * z),
    ]
    assert max((gf.AutoGrey().fit(y).status == "doubtful").mean() for y in clean) < 0.01


@pytest.mark.parametrize(
    "bad", [[57], [58], [0], [30, 31], [3, 20, 40, 58], range(50, 56)], ids=str
)
def test_marks_for_no_reading_are_passed_over(model, noise, bad):
    y = 12 + 0.03 * noise(60)
    y[list(bad)] = -9999
    assert_allclose(dated(model, y, 6, level=80), 12, atol=0.2)


@pytest.mark.parametrize("bad", [[1, 6, 10], [4, 5, 6, 7]], ids=str)
def test_so_are_many_marks_in_a_short_series(model, noise, bad):
    y = 12 + 0.03 * noise(12)
    y[bad] = -9999
    assert_allclose(model.forecast(y), 12, atol=0.2)


def test_a_dead_sensor_is_doubted(model, noise):
    with pytest.warns(gf.ForecastWarning, match="doubtful"):
        assert_allclose(model.forecast([*(12 + 0.1 * noise(9)), -9999, -9999, -9999]), 12, atol=1)


def test_three_slipped_decimals_are_no_habit(model, noise):
    y = 100 + 3 * noise(36)
    y[[9, 20, 33]] *= 10
    assert_allclose(model.forecast(y), 100, atol=3)


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
def test_a_doubted_reading_stays_out_of_the_first_step(model, noise):
    y = np.append(20 + noise(39), -9999)
    forecast, _, upper = model.forecast(y, t=range(40), at=[39.1, 39.5, 40], level=80)
    assert_allclose(forecast, 20, atol=2)
    assert upper.min() > 20


@pytest.mark.parametrize("bad", [15, 23, 39, 46])
def test_a_blunder_neither_makes_nor_spoils_a_season(model, noise, bad):
    t = np.arange(60)
    for course in 100 + 40 * wave(t, 12), 100 + 0 * t:
        y = course[:48] + 3 * noise(48)
        y[bad] = 900
        assert abs(dated(model, y, 12) - course[48:]).mean() < 4


def test_a_blunder_among_irregular_readings_is_passed_over(model, noise):
    t = np.cumsum(np.random.default_rng(1).uniform(2, 20, 25))
    y = 80 * (1 - np.exp(-t / 90)) + 0.1 * noise(25)
    expected = model.forecast(y, t=t)
    for bad in range(10, 24):
        assert_allclose(model.forecast(np.where(t == t[bad], 10 * y, y), t=t), expected, atol=1.5)


@pytest.mark.parametrize(
    "y",
    [
        [11.5, 9.9, 10.2, 10, 9.6, 9.7, 10, 11, 110.7, 110.7, 108.6, 109.3, 111.1],
        [0] * 18 + [101, 98, 103, 99, 100, 102],
        [0] * 18 + [100] * 3,
        [52, 49, 50, 51, 48, 50, 52, 49, 50, 21, 19, 20, 21],
    ],
)
def test_a_shift_of_level_is_no_trend(model, y):
    assert_allclose(dated(model, y, 12), np.mean(y[-3:]), atol=4)


@pytest.mark.parametrize(
    "y",
    [
        [403, 410, 424, 427, 588, 898],
        [100, 101, 103, 107, 115, 131],
        [100, 101, 104, 106, 114, 130],
        [409, 407, 424, 424, 425, 439, 442, 446, 525, 662],
    ],
)
def test_an_accelerating_series_goes_on(model, y):
    forecast = model.forecast(y, 3)
    assert forecast[0] > y[-1] + 0.4 * (y[-1] - y[-2])
    assert (np.diff(forecast) > 0).all()


@pytest.mark.parametrize("weeks", [2, 5])
def test_hours_have_their_day_and_their_week(model, noise, weeks):
    t = np.arange(168 * weeks + 48)
    course = (100 + 50 * wave(t, 24)) * np.where(t // 24 % 7 > 4, 0.3, 1)
    y, future = course[:-48] + 3 * noise(168 * weeks), course[-48:]
    forecast, lower, upper = dated(model, y, 48, "h", level=95)
    assert abs(forecast - future).mean() < 10
    assert ((lower < future) & (future < upper)).mean() > 0.85
    assert_array_equal(gf.AutoGrey(24, network=model.network).forecast(y, 48), forecast)


def test_days_have_their_year(model, noise):
    course = 100 + 40 * wave(np.arange(1915), 365.25)
    assert abs(dated(model, course[:1550] + 4 * noise(1550), 365, "D") - course[1550:]).mean() < 3


@pytest.mark.parametrize("n", [17, 19, 21, 23])
@pytest.mark.parametrize("freq", ["MS", "YS"])
def test_under_two_cycles_it_stays_near_the_range_seen(model, noise, n, freq):
    forecast = dated(model, 100 + 40 * wave(np.arange(n), 12) + 2.5 * noise(n), 12, freq)
    assert forecast.min() > 45
    assert forecast.max() < 155


def test_a_slow_movement_under_noise_keeps_its_rate(model, noise):
    course = -8 * np.arange(301) * 6 / 365.25
    forecast = dated(model, course[:240] + 3 * noise((20, 240)), 61, "6D")
    assert forecast[:, -1].mean() == pytest.approx(course[-1], abs=1)


@pytest.mark.parametrize("week", [[95, 100, 110, 110, 140, 170, 0], [80, 90, 90, 100, 120, 0, 0]])
def test_a_closed_day_is_zero(model, noise, week):
    course = np.tile(week, 13) * (1 + np.arange(91) / 120)
    found = np.array(dated(model, course[:84] * (1 + 0.04 * noise(84)), 7, "D", level=80))
    assert_array_equal(found[:, np.equal(week, 0)], 0)
    assert_allclose(found[0], course[84:], 0.08)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("when", [{}, {"t": np.arange(16) ** 1.1, "at": [20, 21, 30]}])
def test_a_running_total_does_not_fall(model, sign, when):
    y = sign * np.cumsum([2, 3, 5, 8, 6, 12, 9, 15, 7, 4, 2, 0, 5, 0, 3, 1])
    assert (sign * np.array(model.forecast(y, level=95, **when))).min() >= abs(y[-1])


def test_a_filled_gap_is_no_running_total(model):
    gap = [np.nan] * 6
    assert model.forecast([20.3, *gap, 20.1, *gap, 19.6], level=95)[2].min() > 19.6


def test_a_closed_day_is_zero_among_small_counts(model):
    y = np.random.default_rng(0).poisson(np.tile([3, 3, 3, 3, 3, 3, 0], 12), (100, 84))
    assert_array_equal(dated(model, y, 7, "D")[:, 6], 0)


def test_sparse_demand_gets_its_rate(model):
    random = np.random.default_rng(0)
    y = (random.random((50, 120)) < 0.37) * random.integers(2, 9, (50, 120))
    forecast, lower, _ = dated(model, y, 6, "D", level=80)
    assert abs(forecast - 0.37 * 5).mean() < 0.4
    assert lower.min() == 0
