"""The default on held-out real data. benchmarks/accuracy.py gives the rivals' figures."""

import competitions
import numpy as np
import pytest
from monitoring import MONITORING
from numpy.testing import assert_allclose

import greyfast as gf

pytestmark = [
    pytest.mark.usefixtures("engine"),
    pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning"),
]


def mase(key):
    setting = competitions.load(*key)
    return setting.mase(gf.AutoGrey(setting.season).forecast(setting.history, setting.h))


def test_it_beats_the_theta_method():  # that of statsforecast 2.1.1
    assert competitions.geometric_mean(list(map(mase, competitions.SIX))) < 0.97 * 2.4787
    assert (np.array(list(map(mase, competitions.SEASONAL))) < [1.103, 0.861]).all()


def test_it_is_no_worse_than_the_first_release():
    ratios = [mase(key) / before for key, before in competitions.FIRST_RELEASE.items()]
    assert max(ratios) < 1.04
    assert competitions.geometric_mean(ratios) < 1


@pytest.mark.parametrize("key", competitions.SIX + competitions.SEASONAL, ids=str)
def test_coverage_on_the_competitions(key):
    setting = competitions.load(*key)
    lower, upper = gf.AutoGrey(setting.season).fit(setting.history).interval(setting.h, [80, 95])
    assert_allclose(list(map(setting.coverage, lower, upper)), [80, 95], atol=5)


def test_the_engines_agree_on_seasonal_data():
    setting, model = competitions.load("M3", "monthly"), gf.AutoGrey(12)
    with gf.config(engine="numba"):
        expected = model.forecast(setting.history[::9], 18, level=80)
    assert_allclose(model.forecast(setting.history[::9], 18, level=80), expected, 1e-6, 1e-3)


@pytest.mark.parametrize("h", [3, 6])
def test_accuracy_on_monitoring_data(shared_data, h):
    ratios = []
    for load in MONITORING.values():
        scores = gf.compare(load(shared_data), h=h, duplicates="mean").overall.set_index("model")
        ratios.append(scores["mae"]["AutoGrey"] / scores["mae"][["Naive", "Drift"]].min())
    assert max(ratios) < 1.05
    assert np.mean(ratios) < 1
