import competitions
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import growing

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")


def oracle(model, y, h, level, origins):
    """The formula of docs/evaluation.md, from refits made one by one."""
    n, sums, counts = len(y), np.zeros(2), np.zeros(2)
    ages = range(min(origins, n - 1))
    for age in ages:
        known = n - 1 - age
        enough = known >= model._shortest(0)
        misses = abs(
            y[known : known + 2]
            - (model if enough else gf.Naive()).forecast(y[:known], 2)[: age + 1]
        )
        sums[: len(misses)] += 0.9**age * misses
        counts[: len(misses)] += 0.9**age
    usual = sums.sum() / (counts @ [1, 1.5])
    near, far = (sums + 3 * usual * np.array([1, 1.5])) / (counts + 3)
    ratio, k = np.clip(far / near, 1, 2.25), counts[0]
    forecast = model.forecast(y, h)
    growth = np.clip(forecast / np.average(y[::-1][ages], weights=0.9 ** np.array(ages)), 1, 4)
    half = 0.92 * sums.sum() / (counts @ [1, ratio]) * k * ((1 - level / 100) ** (-1 / k) - 1)
    half *= np.arange(1, h + 1) ** np.log2(ratio) * np.sqrt(growth)
    return np.maximum(forecast - half, 0), forecast + half


@pytest.mark.parametrize("n", [4, 7, 20])
@pytest.mark.parametrize(("model", "origins"), [(gf.GM11(), 8), (gf.Drift(), 8)])
def test_the_bounds_follow_their_formula(model, origins, n):
    (y,) = growing(1, n)
    assert_allclose(model.fit(y).interval(5, 90), oracle(model, y, 5, 90, origins), 1e-10)


def test_a_costly_model_is_refitted_three_times():
    model, (y,) = gf.Lagged(gf.BP(2, epochs=5), lags=2), growing(1, 16)
    assert_allclose(model.fit(y).interval(3, 80), oracle(model, y, 3, 80, 3), 1e-7)


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@pytest.mark.parametrize("model", [gf.Naive(), gf.Drift(), gf.GM11(window=6)], ids=repr)
def test_coverage_on_m3(model):
    setting = competitions.load("M3", "yearly")
    lower, upper = model.fit(setting.history).interval(6, [80, 95])
    assert_allclose(list(map(setting.coverage, lower, upper)), [80, 95], atol=7)


@pytest.mark.parametrize("kind", ["noise", "walk"])
@pytest.mark.parametrize("missing", [0, 0.4])
def test_coverage_on_simulated_series_with_gaps(kind, missing):
    random = np.random.default_rng(0)
    y = random.normal(size=(1500, 33))
    y = 50 + (y.cumsum(axis=1) if kind == "walk" else y)
    past = np.where(random.random((1500, 30)) < missing, np.nan, y[:, :30])
    _, lower, upper = gf.AutoGrey().forecast(past, 3, level=80)
    assert np.mean((lower <= y[:, 30:]) & (y[:, 30:] <= upper)) == pytest.approx(0.8, abs=0.07)


def test_a_long_gap_does_not_pass_for_calm():
    y = np.array([5, 9, 4, 8, 3, 9, 5, *[np.nan] * 20, 6])
    lower, upper = gf.AutoGrey().fit(y).interval(1, 80)
    assert upper - lower > 3


def test_shapes_and_levels():
    y = [growing(1, 4)[0], growing(1, 20)[0]]
    fit = gf.GM11().fit(y)
    lower, upper = fit.interval(3, [95, 50])
    assert lower.shape == upper.shape == (2, 2, 3)
    assert (np.diff([lower[0], lower[1], fit.predict(3), upper[1], upper[0]], axis=0) > 0).all()
    assert_array_equal(fit.interval(3), (lower[0], upper[0]))
    forecast, low, high, status = gf.GM11().forecast(y[1], 3, level=50, return_status=True)
    assert_array_equal([forecast, low, high], [fit.predict(3)[1], lower[1, 1], upper[1, 1]])
    assert status == "ok"


def test_one_reading_gets_a_wide_interval_that_keeps_its_sign():
    lower, upper = gf.AutoGrey().fit([[10], [-10]]).interval(1)
    assert_allclose([lower[:, 0], upper[:, 0]], [[0, -27.48], [27.48, 0]])


def test_times_ahead_count_from_the_last_reading():
    y = growing(1, 12)[0]
    expected = np.array(gf.Drift().fit(y).interval(4))
    assert_allclose(gf.Drift().fit(y, t=range(12)).interval(at=[13, 15]), expected[:, 1::2])
    assert_allclose(gf.Drift().fit([*y, np.nan, np.nan]).interval(2), expected[:, 2:])


@pytest.mark.parametrize("model", [gf.GM11(window=5), gf.Naive(window=1)])
def test_a_window_slides_back_with_the_origin(model):
    (y,) = growing(1, 20)
    assert_allclose(model.fit(y).interval(3, 95), oracle(model, y, 3, 95, 8), 1e-10)
    assert np.isfinite(model.fit([np.inf, *y]).interval()).all()


def test_the_default_draws_its_bands_from_its_window_alone():
    (y,), model = growing(1, 20), gf.AutoGrey(window=6)
    expected = gf.AutoGrey().forecast(y[-6:], level=95)
    assert_array_equal(model.forecast(y, level=95), expected)
    assert_array_equal(model.fit([np.inf, *y]).predict(level=95), expected)


def test_a_wild_refit_does_not_set_the_width():
    y = [100, 106, 105, 105, 108, 111, 113, 112, 112, 115]
    assert gf.DGM21().fit(y).interval(1)[1] < 1150


@pytest.mark.parametrize("place", [0, 9, 20, 24])
def test_one_missing_reading_leaves_a_seasonal_interval_much_as_it_was(place):
    y = 100 + 20 * np.sin(np.arange(25) * np.pi / 6) + np.random.default_rng(0).normal(size=25)
    holed = np.where(np.arange(25) == place, np.nan, y)
    lower, upper = gf.AutoGrey(12).fit([y, holed]).interval(6, 80)
    assert_allclose(np.log2((upper - lower)[1] / (upper - lower)[0]), 0, atol=1.5)


def test_a_failed_series_gets_the_fallbacks_interval_or_none():
    y = [growing(1, 9)[0], [3, 4]]
    with pytest.warns(gf.ForecastWarning):
        assert np.isnan(gf.GM11().forecast(y, level=80)[1][1]).all()
    with pytest.warns(gf.ForecastWarning):
        fit = gf.GM11().fit(y, fallback=gf.Drift())
    assert_array_equal(np.array(fit.interval())[:, 1], gf.Drift().fit(y[1]).interval())


def test_a_model_with_drivers():
    random = np.random.default_rng(0)
    X = random.uniform(5, 15, (23, 1))
    y = 3 * X[:, 0] + random.normal(0, 0.1, 23)
    lower, upper = gf.Lagged(gf.GMDH("combinatorial"), 1).fit(y[:20], X=X).interval(3)
    assert ((lower < y[20:]) & (y[20:] < upper) & (upper - lower < 4)).all()


@pytest.mark.parametrize("level", [0, 0.95, 100, -5, "95", np.nan, [80, None], None, []])
def test_a_bad_level_is_refused(level):
    with pytest.raises((TypeError, ValueError), match="level"):
        gf.Naive().fit([1, 2]).interval(level=level)


def test_the_columns_of_a_table():
    y = growing(2, 9)
    df = pd.DataFrame({"unique_id": np.repeat([2, 1], 9), "ds": [*range(9)] * 2, "y": y.ravel()})
    models = [gf.GM11(), gf.Naive(alias="N")]
    result = gf.forecast(df, models, 2, level=[99.5, 80, 80])
    bounds = ["", "-lo-99.5", "-lo-80", "-hi-80", "-hi-99.5"]
    assert list(result)[2:] == [name + bound for name in ("GM11", "N") for bound in bounds]
    assert_array_equal(result["GM11-hi-80"], gf.GM11().fit(y[::-1]).interval(2, 80)[1].ravel())
    assert result.equals(gf.fit(df, models).predict(2, level=[80, 99.5]))
