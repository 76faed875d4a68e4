import competitions
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from monitoring import MONITORING
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")

AUTO = gf.AutoGrey()
T = np.arange(60.0)


def faded_mean(values, decay):
    return np.average(values, weights=decay ** np.arange(len(values))[::-1])


def grey_ratio(background, rises, low, high):
    """GM(1,1)'s coefficient by weighted least squares, and its ratio from one rise to the next."""
    weights = np.sqrt(0.85 ** np.arange(len(rises))[::-1])
    slope = np.polyfit(background, rises, 1, w=weights)[0] if len(rises) > 1 else 0
    slope = np.clip(slope, low, high)
    return slope, (2 + slope) / (2 - slope)


def members(x, h):
    """Each member's forecast from its definition, with none of the kernel's running sums."""
    steps, rises, last = np.arange(1, h + 1), np.diff(x), x[-1]
    drift, age = rises.mean(), faded_mean(np.arange(len(x))[::-1], 0.85)
    _, growth = grey_ratio(np.cumsum(x)[1:] - x[1:] / 2, x[1:], -1, 1)
    middles = (x[1:] + x[:-1]) / 2
    slope, slowing = grey_ratio(middles, rises, -2, 0)
    rise = (faded_mean(rises, 0.85) + slope * (last - faded_mean(middles, 0.85))) / (1 - slope / 2)
    return np.array(
        [
            last + 0 * steps,
            faded_mean(x, 0.85) + 0 * steps,
            last + drift * steps,
            faded_mean(x, 0.85) + drift * (age + steps),
            last + faded_mean(rises, 0.5) * np.cumsum(0.9**steps),
            last + rises[-1] * steps,
            last * growth**steps,
            last + rise * np.cumsum(slowing ** (steps - 1)),
        ]
    )


def oracle(x, h):
    n = len(x)
    errors = sum(
        0.9 ** (n - origin - step) * abs(x[origin + step - 1] - members(x[:origin], step)[:, -1])
        for origin in range(3, n)
        for step in (1, 2)
        if origin + step <= n
    )
    errors[2:] *= np.array([1, 1, 1.25, 2, 3, 1]) * (1 + 2.0 ** (6 - n))
    weights = errors**-3 / (errors**-3).sum()
    return weights, weights @ members(x, h)


@pytest.mark.parametrize("n", [4, 5, 9, 30])
@pytest.mark.parametrize("seed", range(4))
def test_it_follows_its_definition(n, seed):
    x = 100 + np.cumsum(np.random.default_rng(seed).normal(seed - 1, 2, n))
    weights, forecast = oracle(x, 5)
    fit = AUTO.fit(x)
    assert_allclose([v for name, v in fit.params.items() if "weight" in name], weights, 1e-7)
    assert_allclose(fit.predict(5), forecast, 1e-10)


def test_fitted_values_are_forecasts_one_step_ahead():
    x = 50 + np.cumsum(np.random.default_rng(0).normal(1, 2, 15))
    expected = AUTO.forecast([x[:n] for n in range(1, 15)], 1)[:, 0]
    assert_allclose(AUTO.fit(x).fitted, [np.nan, *expected], 1e-12)


CLEAN = {
    "constant": 7 + 0 * T,
    "line": 3 + 2 * T,
    "line through zero": 4 - T,
    "exponential": 100 * 1.3**T,
    "decay": 100 * 0.8**T,
    "settlement": 80 * (1 - np.exp(-0.2 * T)),
    "heave below zero": -5 - 30 * np.exp(-0.3 * T),
}


@pytest.mark.parametrize("n", [5, 8, 25])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", CLEAN)
def test_clean_curves_are_continued(name, sign, n):
    y = sign * CLEAN[name]
    if name == "line through zero" and n == 5:  # it has not yet shown that it can change sign
        y = np.where(y * sign < 0, 0, y)
    assert_allclose(AUTO.forecast(y[:n], 6), y[n : n + 6], 1e-8, 1e-12)


def test_noisy_growth_and_settlement_beat_drift():
    random = np.random.default_rng(0)
    for curve, noise in (1.2 ** T[:18], 0.01), (1 - np.exp(-0.2 * (T[:18] + 1)), 0.005):
        y = curve * random.normal(1, noise, (200, 18))
        ours, drift = (abs(m.forecast(y[:, :12]) - curve[12:]).mean() for m in (AUTO, gf.Drift()))
        assert ours < 0.25 * drift


def test_the_final_value_of_a_settling_series():
    assert AUTO.fit(CLEAN["settlement"][:10]).limit == pytest.approx(80)
    assert np.isnan(AUTO.fit([CLEAN["line"][:10], CLEAN["exponential"][:10]]).limit).all()
    assert AUTO.fit([3, 3, 3]).limit == 3


def test_one_to_three_readings():
    y = [[5], [np.nan, -2, np.nan], [1, 3], [1, 2, 3]]
    assert_allclose(AUTO.forecast(y, 2), [[5, 5], [-2, -2], [3, 3], [4, 5]])


@pytest.mark.parametrize("y", [[0.1, 0.1, 0.1, 0.1, 9], [1.3, -0.4, 0.7, -1.7, 2.1, -1.9]])
def test_it_stays_near_data_that_make_grey_models_explode(y):
    assert abs(AUTO.forecast(y, 6)).max() < 1.5 * np.abs(y).max()


def test_growth_is_bounded_but_a_line_is_not():
    assert AUTO.forecast(2 ** T[:8], 50).max() == pytest.approx(10 * 2**7)
    assert AUTO.forecast(T[:8], 1000)[-1] == pytest.approx(1007)


FINITE = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, 1.0, 2.0])


@given(y=st.lists(st.lists(FINITE, min_size=1, max_size=20), min_size=1), season=st.integers(1, 5))
def test_it_forecasts_any_finite_series_within_bounds(y, season):
    forecast, lower, upper = gf.AutoGrey(season).forecast(y, 6, level=95)
    assert np.isfinite([forecast, lower, upper]).all()
    assert ((lower <= forecast) & (forecast <= upper)).all()
    for series, ahead in zip(y, forecast, strict=True):
        assert abs(ahead).max() / 10.001 <= np.abs(series).max()
        assert min(series) < 0 or ahead.min() >= 0
        assert max(series) > 0 or ahead.max() <= 0


@pytest.mark.parametrize("season", [2, 4, 7, 12])
@pytest.mark.parametrize("cycles", [2, 4.5])
def test_a_clean_season_is_continued(season, cycles):
    t, n = np.arange(6 * season), int(cycles * season)
    pattern = np.random.default_rng(season).uniform(-1, 1, season)
    pattern = (pattern - pattern.mean())[t % season]
    added, scaled = t - 2.5 + 20 * pattern, (100 + t) * (1 + pattern / 4)
    fit = gf.AutoGrey(season).fit([added[:n], scaled[:n]])
    assert_allclose(fit.predict(season), np.array([added, scaled])[:, n : n + season], 0.03, 1e-9)
    assert_array_equal(fit.params["season_length"], season)


def test_a_smooth_curve_gets_no_season():
    fit = gf.AutoGrey(12).fit([1.05 ** T[:30], CLEAN["settlement"][:30]])
    assert_array_equal(fit.params["season_length"], 1)
    assert_allclose(fit.predict(6), [1.05 ** T[30:36], CLEAN["settlement"][30:36]], 1e-8)


@pytest.mark.parametrize("before", [18, 54])
def test_one_jump_makes_no_season(before):
    forecast = gf.AutoGrey(12).forecast([100] * before + [200] * 6, 12)
    assert abs(np.diff(forecast)).max() < 5


CALENDARS = {"MS": 12, "ME": 12, "2MS": 6, "QS": 4, "YS": 1, "D": 7, "B": 5, "W": 52, "11D": 1}
CALENDARS |= {"h": 24, "30min": 48, "7h": 1}


def test_each_series_takes_its_season_from_its_calendar():
    random = np.random.default_rng(0)
    t = [pd.date_range("1990", periods=110, freq=freq).to_numpy() for freq in CALENDARS]
    y = [np.resize(random.uniform(1, 9, m), 110) + random.random(110) for m in CALENDARS.values()]
    fit = AUTO.fit(y, t=t)
    assert_array_equal(fit.params["season_length"], list(CALENDARS.values()))
    told = [gf.AutoGrey(m).forecast(each) for m, each in zip(CALENDARS.values(), y, strict=True)]
    assert_array_equal(fit.predict(), told)
    assert_array_equal(AUTO.forecast(y, t=t), told)
    assert_array_equal(gf.AutoGrey(1).forecast(y, t=t), AUTO.forecast(y))


def test_the_engines_agree_on_seasonal_data():
    setting, model = competitions.load("M3", "monthly"), gf.AutoGrey(12)
    with gf.config(engine="numba"):
        expected = model.forecast(setting.history[::9], 18, level=80)
    assert_allclose(model.forecast(setting.history[::9], 18, level=80), expected, 1e-9, 1e-7)


@pytest.mark.parametrize("season", [0, 2.5, "12"])
def test_a_bad_season_is_refused(season):
    with pytest.raises((TypeError, ValueError), match="season_length"):
        gf.AutoGrey(season)


def test_it_is_the_default_for_tables():
    df = pd.DataFrame({"unique_id": "a", "ds": range(5), "y": [1.0, 2, 3, 4, 5]})
    assert_allclose(gf.forecast(df, h=2)["AutoGrey"], [6, 7])
    assert gf.fit(df).params.filter(like="AutoGrey-weight").sum(axis=1)[0] == pytest.approx(1)


# The rivals' figures are those of statsforecast 2.1.1, from benchmarks/accuracy.py.
def test_accuracy_on_the_competitions():
    def mase(key):
        setting = competitions.load(*key)
        return setting.mase(gf.AutoGrey(setting.season).forecast(setting.history, setting.h))

    assert competitions.geometric_mean(list(map(mase, competitions.SIX))) < 0.97 * 2.4787
    assert (np.array(list(map(mase, competitions.SEASONAL))) < [1.103, 0.861]).all()


@pytest.mark.parametrize("key", competitions.SIX + competitions.SEASONAL, ids=str)
def test_coverage_on_the_competitions(key):
    setting = competitions.load(*key)
    lower, upper = gf.AutoGrey(setting.season).fit(setting.history).interval(setting.h, [80, 95])
    assert_allclose(list(map(setting.coverage, lower, upper)), [80, 95], atol=5)


@pytest.mark.parametrize("h", [3, 6])
def test_accuracy_on_monitoring_data(shared_data, h):
    ratios = []
    for load in MONITORING.values():
        scores = gf.compare(load(shared_data), h=h, duplicates="mean").overall.set_index("model")
        ratios.append(scores["mae"]["AutoGrey"] / scores["mae"][["Naive", "Drift"]].min())
    assert max(ratios) < 1.05
    assert np.mean(ratios) < 1
