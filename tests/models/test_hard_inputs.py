"""Inputs on which other forecasting tools go wrong."""

import numpy as np
import oracles
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import growing

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")

CLASSIC = np.array([2.874, 3.278, 3.337, 3.39, 3.679])


def test_a_development_coefficient_of_zero():
    assert_array_equal(gf.GM11().forecast([100] * 5, 3), [100] * 3)
    assert_array_equal(gf.GM11().forecast([1, 2, 3, 3, 2], 3), [2.5] * 3)


@pytest.mark.parametrize("factor", [1e-300, 1e-9, 1, 1e7, 1e14, 1e300])
def test_very_small_and_very_large_units(factor):
    assert gf.GM11().forecast(CLASSIC * factor, 1)[0] / factor == pytest.approx(3.7507, abs=5e-5)


def test_a_huge_first_value():
    assert_allclose(
        gf.GM11().forecast([1e9, *CLASSIC[1:]], 1), gf.GM11().forecast(CLASSIC, 1), 1e-14
    )


@pytest.mark.parametrize("y", [[0, 0, 0, 0], [40, 0, 0, 0]])
def test_zeros(y):
    forecast, status = gf.GM11().forecast(y, 2, return_status=True)
    assert (forecast.tolist(), status) == ([0, 0], "ok")


@pytest.mark.parametrize("y", [[0.1, 0.1, 0.1, 0.1, 9], [1.3, -0.4, 0.7, -1.7, 2.1, -1.9]])
def test_unstable_fits_say_so(y):
    with pytest.raises(ValueError, match="unstable"):
        gf.GM11().forecast(y, 3)


def test_a_missing_reading_keeps_its_place():
    model, whole = gf.GM11(), [3.1, 3.4, 3.7, 4.0, 4.4]
    assert_allclose(model.forecast([3.1, 3.4, np.nan, 4.0, 4.4], 2), model.forecast(whole, 2))
    assert_allclose(model.forecast([np.nan, *whole], 2), model.forecast(whole, 2))
    assert_allclose(model.forecast([*whole, np.nan], 2), model.forecast(whole, 3)[1:])


@pytest.mark.parametrize("model", [gf.GM11(), gf.Naive()], ids=repr)
@pytest.mark.parametrize("place", range(5))
def test_infinity_fails_that_series_by_name(model, place):
    y = growing(3, 5)
    y[1, place] = -np.inf
    with pytest.warns(gf.ForecastWarning, match=r"infinite \(id 1\)"):
        forecast, status = model.forecast(y, 2, return_status=True)
    assert status.tolist() == ["ok", "infinite", "ok"]
    assert np.isnan(forecast).all(axis=1).tolist() == [False, True, False]


def test_one_short_series_among_a_thousand():
    y = list(growing(1000, 12))
    y[617] = y[617][:2]
    with pytest.warns(gf.ForecastWarning, match="617") as caught:
        forecast, status = gf.GM11().forecast(y, 3, return_status=True)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert status.counts() == {"ok": 999, "too_short": 1}
    assert np.isfinite(forecast).all(axis=1).sum() == 999


def test_drift_across_a_long_gap():
    t = [0, 1, 2, 100, 101]
    assert_allclose(gf.Drift().forecast(t, t=t, at=[102]), [102])
    assert_allclose(gf.Drift().forecast(t, 1, t=t), [102])


def test_conflicting_readings_name_the_option():
    with pytest.raises(ValueError, match="duplicates="):
        gf.Drift().forecast([1, 2, 3, 9], 1, t=[1, 2, 3, 3])


def test_month_starts_with_a_month_end_freq():
    dates = pd.date_range("2020-01-01", periods=5, freq="MS")
    with pytest.raises(ValueError, match=r"'ME'.*month starts"):
        gf.forecast(pd.DataFrame({"unique_id": 1, "ds": dates, "y": CLASSIC}), gf.GM11(), freq="ME")


def test_small_changes_on_a_high_level():
    y = [4321.0012, 4321.0011, 4321.0009, 4321.0008]
    a, _, values = oracles.gm11(y, 2)
    assert gf.GM11().fit(y).params["a"] == pytest.approx(a, rel=1e-12)
    assert_allclose(gf.GM11().forecast(y, 2), values[4:], rtol=1e-14)


def test_integer_targets_are_float64_throughout():
    y = 2**24 + np.arange(1, 5, dtype=np.int32)
    assert gf.Drift().forecast(y, 1).tolist() == [2**24 + 5]
    df = pd.DataFrame({"unique_id": 0, "ds": range(4), "y": y})
    assert gf.forecast(df, gf.Drift(), 1)["Drift"].tolist() == [2**24 + 5]


def test_two_models_of_one_class():
    df = pd.DataFrame({"unique_id": 0, "ds": range(5), "y": CLASSIC})
    with pytest.raises(ValueError, match="alias="):
        gf.forecast(df, [gf.GM11(), gf.GM11(0.4)])
    assert list(gf.forecast(df, [gf.GM11(), gf.GM11(0.4, alias="early")]))[2:] == ["GM11", "early"]


@pytest.mark.parametrize("net", [gf.BP(), gf.GABP()], ids=repr)
def test_years_to_sales_with_default_settings(net):
    years = np.arange(1988, 2003)
    sales = 2500 + 60 * (years - 1988) + 40 * np.sin(years / 2)
    assert_allclose(net.fit(years[:, None], sales).predict(years[:, None]), sales, rtol=0.02)


def test_validation_on_eight_rows():
    X = np.linspace(0, 1, 8)[:, None]
    fit = gf.BP(validation=0.05).fit(X, X[:, 0] ** 2)
    assert np.isfinite(fit.history["validation"]).all()
    assert np.isfinite(fit.predict(X)).all()
    with pytest.raises(ValueError, match="at least 2 rows"):
        gf.BP(validation=0.2).fit(X[:1], [1.0])


@pytest.mark.parametrize("epochs", [1, 1000])
def test_divergence_is_never_a_result(epochs):
    X = np.linspace(0, 1, 20)[:, None]
    with pytest.warns(gf.ForecastWarning, match="diverged"):
        fit = gf.BP(learning_rate=10, scale=False, epochs=epochs).fit(X, 1e9 * (1 + X[:, 0]))
    assert fit.stop_reason == "diverged"
    with pytest.raises(ValueError, match="diverged"):
        fit.predict(X)


@pytest.mark.parametrize("output", ["purelin", "logsig"])
def test_exported_weights_reproduce_predict(output):
    X = np.random.default_rng(0).normal(500, 100, (20, 3))
    X[:, 1] = 7
    fit = gf.BP((4, 3), output=output, epochs=20).fit(X, X[:, [0, 2]] * 1e3)
    scaling = fit.scaling
    scaled = oracles.network(fit.weights, (X - scaling.x_center) * scaling.x_gain, output=output)
    assert_allclose(scaling.y_center + scaling.y_spread * scaled, fit.predict(X), rtol=1e-12)


def test_a_search_that_reaches_its_goal_in_the_last_generation():
    X = np.random.default_rng(0).uniform(-1, 1, (12, 2))
    y, options = X[:, 0] * X[:, 1], {"epochs": 0, "scale": False}
    curve = gf.GABP(goal=0, **options).fit(X, y).history["ga"]
    last = np.flatnonzero(np.diff(curve) < 0)[-1] + 1
    fit = gf.GABP(generations=last + 1, goal=curve[last], **options).fit(X, y)
    assert fit.stop_reason == "goal"
    assert np.mean((fit.predict(X) - y) ** 2) == pytest.approx(fit.history["ga"][-1], rel=1e-12)
