import numpy as np
import pandas as pd
import pytest
from samples import growing
from sktime.forecasting.base import ForecastingHorizon
from sktime.forecasting.model_selection import ForecastingGridSearchCV
from sktime.forecasting.naive import NaiveForecaster
from sktime.split import ExpandingWindowSplitter
from sktime.utils.estimator_checks import check_estimator

import greyfast as gf
from greyfast.integrations.sktime import GreyForecaster
from greyfast.kernels import grey

Y = growing(6, 14)
TIMES = {
    "integers": pd.RangeIndex(2001, 2015),
    "periods": pd.period_range("2020Q1", periods=14, freq="Q"),
    "month ends": pd.date_range("2020-01-31", periods=14, freq="ME"),
    "zoned hours": pd.date_range("2024-03-30 18:00", periods=14, freq="h", tz="Europe/Berlin"),
}


def panel(times=TIMES["integers"], levels=(list("fedcba"),)):
    """As users make one, with `set_index`, which leaves the dates without a frequency."""
    index = pd.MultiIndex.from_product([*levels, times])
    names = [*(f"level {i}" for i in range(len(levels))), "time"]
    return index.to_frame(False, names).assign(mm=Y.ravel()).set_index(names)


# The checks' random series are no data for GM(1,1), and sktime's own code warns of pandas' plans.
@pytest.mark.filterwarnings("ignore")
def test_it_passes_check_estimator():
    results = check_estimator(GreyForecaster, raise_exceptions=False, verbose=False)
    assert len(results) > 500
    assert {name: result for name, result in results.items() if result != "PASSED"} == {}


@pytest.mark.parametrize("times", TIMES)
def test_a_series_gets_the_numbers_of_the_model(times):
    y = pd.Series(Y[0, :11], TIMES[times][:11], name="mm")
    forecaster = GreyForecaster(gf.GM11()).fit(y)
    forecast, lo, hi = gf.GM11().forecast(Y[0, :11], h=3, level=[80, 95])
    expected = pd.Series(forecast, TIMES[times][11:], name="mm").iloc[[0, 2]]
    pd.testing.assert_series_equal(forecaster.predict([1, 3]), expected, check_freq=False)
    bounds = forecaster.predict_interval([1, 2, 3], coverage=[0.8, 0.95])
    np.testing.assert_allclose(bounds.T, [lo[0], hi[0], lo[1], hi[1]])


@pytest.mark.parametrize("levels", [[list("fedcba")], [["north", "east"], [3, 1, 2]]], ids=len)
@pytest.mark.parametrize("times", TIMES)
def test_a_ragged_panel_gets_what_sktime_s_own_loop_gives(times, levels):
    y = panel(TIMES[times], levels)
    y = y.drop(y.index[[0, 12, 13, 41]])
    expected = NaiveForecaster("drift").fit(y.sort_index()).predict([1, 3])
    result = GreyForecaster(gf.Drift()).fit(y).predict([1, 3])
    pd.testing.assert_frame_equal(result, expected)


def test_a_panel_s_intervals_and_absolute_times():
    forecaster = GreyForecaster(gf.GM11()).fit(panel())
    fh = ForecastingHorizon([2015, 2017], is_relative=False)
    forecast, lo, hi = (part[::-1, [0, 2]] for part in gf.GM11().forecast(Y, h=3, level=90))
    np.testing.assert_allclose(forecaster.predict(fh)["mm"], forecast.ravel())
    np.testing.assert_allclose(forecaster.predict_interval(fh).T, [lo.ravel(), hi.ravel()])


def test_a_panel_is_one_kernel_call(monkeypatch):
    calls, launch = [], grey.launch
    monkeypatch.setattr(grey, "launch", lambda *given: (calls.append(given[1]), launch(*given)))
    GreyForecaster(gf.GM11()).fit(panel())
    assert calls == [len(Y)]


def test_a_failed_series_is_named_and_stops_no_panel():
    y = panel().drop(panel().index[2:14])
    with pytest.warns(gf.ForecastWarning, match=r"too_short \(id 'f'\)"):
        forecaster = GreyForecaster(gf.GM11()).fit(y)
    assert forecaster.predict(1)["mm"].isna().tolist() == [False] * 5 + [True]
    assert list(forecaster.instances_[forecaster.model_.status != "ok"]) == ["f"]
    with pytest.raises(ValueError, match="too_short"):
        GreyForecaster(gf.GM11()).fit(y.loc["f"])


def test_a_suspect_forecast_is_reported_under_the_series_name():
    y = panel()
    y.loc["c", "mm"] = 1.5 ** np.arange(14)
    with pytest.warns(gf.ForecastWarning, match=r"1 suspect \(id 'c'\)"):
        GreyForecaster(gf.GM11()).fit(y).predict(8)


def test_the_median_is_the_forecast():
    forecaster = GreyForecaster().fit(panel())
    quantiles = forecaster.predict_quantiles([1, 2], alpha=[0.1, 0.499, 0.5, 0.9])["mm"]
    np.testing.assert_array_equal(quantiles[0.5], forecaster.predict()["mm"])
    assert (np.diff(quantiles) > 0).all()


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@pytest.mark.parametrize("single", [True, False])
def test_drivers_count_at_the_steps_that_the_horizon_skips(single):
    y = panel().loc["f"] if single else panel().sort_index()
    X = y.assign(mm=y["mm"] ** 0.9 + np.arange(len(y)) % 14 % 3)
    past = y.index.get_level_values(-1) < 2012
    result = GreyForecaster(gf.GMC1N()).fit(y[past], X[past]).predict([3], X[~past])
    values, drivers = y.to_numpy().reshape(-1, 14), X.to_numpy().reshape(-1, 14, 1)
    expected = gf.GMC1N().forecast(values[:, :11], h=3, X=drivers)[:, 2]
    np.testing.assert_allclose(result["mm"], expected)


@pytest.mark.parametrize("refit", [True, False])
def test_an_update_moves_the_horizon(refit):
    y = panel(TIMES["month ends"]).sort_index()
    early = y.index.get_level_values(-1) < TIMES["month ends"][-1]
    forecaster = GreyForecaster(gf.GM11()).fit(y[early]).update(y[~early], update_params=refit)
    expected = gf.GM11().forecast(Y, h=1) if refit else gf.GM11().forecast(Y[:, :-1], h=2)
    result = forecaster.predict(1)
    np.testing.assert_allclose(result["mm"], expected[::-1, -1])
    assert set(result.index.get_level_values(-1)) == {pd.Timestamp("2021-03-31")}


def test_a_grid_search_over_models():
    splitter = ExpandingWindowSplitter(fh=[1, 2], initial_window=10)
    grid = {"model": [gf.Naive(), gf.GM11()]}
    search = ForecastingGridSearchCV(GreyForecaster(), splitter, grid, backend=None)
    assert search.fit(pd.Series(1.1 ** np.arange(14))).best_params_ == {"model": gf.GM11()}


def test_an_index_of_business_days_skips_its_first_weekend():
    week = pd.Series([1.0, 2, 3, 4, 5], pd.bdate_range("2024-01-01", periods=5))
    for y in week, pd.concat({"a": week, "b": week}).to_frame():
        forecast = GreyForecaster(gf.Drift()).fit(y).predict(fh=[1, 2])
        np.testing.assert_allclose(forecast.to_numpy().reshape(-1, 2)[-1], [6, 7])
