"""Failures, suspect forecasts and the fallback."""

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")

GOOD, UNSTABLE, WILD = [5, 5.5, 6, 6.6, 7.2], [0.1, 0.1, 0.1, 0.1, 9], [1, 2, 4, 8, 16]


def test_a_wild_forecast_is_returned_and_marked():
    with pytest.warns(gf.ForecastWarning, match="suspect"):
        forecast, status = gf.GM11().forecast(WILD, 5, return_status=True)
    assert status == "suspect"
    assert_allclose(forecast, oracles.gm11(WILD, 5)[2][5:])
    assert gf.GM11().forecast(WILD, 3, return_status=True)[1] == "ok"


def test_only_one_signed_data_can_flip():
    y = [[3, 2, 1], [-3, -2, -1], [2, 0.5, -1], [9, 8, 7]]
    with pytest.warns(gf.ForecastWarning, match="2 suspect"):
        _, status = gf.Drift().forecast(y, 2, return_status=True)
    assert list(status) == ["suspect", "suspect", "ok", "ok"]


def test_overflow_is_a_failure():
    with pytest.raises(ValueError, match="overflow"):
        gf.GM11().forecast(WILD, 2000)


def test_the_fallback_replaces_failed_and_suspect_forecasts():
    y = [GOOD, UNSTABLE, WILD, [4.0], []]
    with pytest.warns(gf.ForecastWarning, match="3 got the fallback") as caught:
        forecast, status = gf.GM11().forecast(y, 5, fallback=gf.Naive(), return_status=True)
    assert len(caught) == 1
    assert status.tolist() == ["ok", "unstable", "suspect", "too_short", "too_short"]
    assert_array_equal(forecast[1:, 0], [9, 16, 4, np.nan])

    with pytest.warns(gf.ForecastWarning, match="unstable"):
        fit = gf.GM11().fit(y, fallback=gf.Naive())
    with pytest.warns(gf.ForecastWarning, match="1 of 5"):
        assert_array_equal(fit.predict(5), forecast)
    assert_array_equal(fit.fitted[1], [np.nan, *UNSTABLE[:-1]])
    assert np.isnan(fit.params["a"]).tolist() == [False, True, False, True, True]


def test_a_single_series_raises_unless_the_fallback_saves_it():
    with pytest.warns(gf.ForecastWarning, match="unstable"):
        assert gf.GM11().forecast(UNSTABLE, 1, fallback=gf.Naive()).tolist() == [9]
    with pytest.raises(ValueError, match="too_short"):
        gf.GM11().fit([1.0], fallback=gf.Drift())


def test_statuses_act_like_an_array_of_names():
    with pytest.warns(gf.ForecastWarning):
        status = gf.GM11().fit([GOOD, UNSTABLE, GOOD]).status
    assert (status != "ok").tolist() == [False, True, False]
    assert (status == ["ok", "unstable", "suspect"]).tolist() == [True, True, False]
    assert (len(status), status[1], status[1:].tolist()) == (3, "unstable", ["unstable", "ok"])
    assert np.asarray(status).tolist() == ["ok", "unstable", "ok"]


def test_times_that_a_model_cannot_reach():
    fit = gf.Lagged(gf.BP(epochs=1), lags=2).fit(GOOD, t=range(5))
    with pytest.raises(ValueError, match="too_early"):
        fit.predict(at=[1, 6])
    with pytest.raises(ValueError, match="too_far"):
        fit.predict(at=[1e12])


def test_only_series_that_the_fallback_could_forecast_count_as_replaced():
    """Both forecasts are wild, and the fallback is given too few readings for the first."""
    pl = pytest.importorskip("polars")
    y = [*5.0 ** np.arange(5), *5.0 ** np.arange(9)]
    df = pl.DataFrame({"unique_id": [0] * 5 + [1] * 9, "ds": [*range(5), *range(9)], "y": y})
    later = pl.DataFrame({"unique_id": [0, 0, 1, 1], "ds": [5, 6, 9, 10], "y": [1.0] * 4})
    options = {"fallback": gf.Lagged(gf.BP(1), lags=5)}
    with pytest.warns(gf.ForecastWarning, match="2 of 2 series need attention; 1 got the fallback"):
        gf.forecast(df, gf.DGM11(), 2, **options)
    with pytest.warns(gf.ForecastWarning, match="2 of 2 series need attention; 1 got the fallback"):
        gf.cross_validate(pl.concat([df, later]), gf.DGM11(), 2, n_windows=1, **options)
