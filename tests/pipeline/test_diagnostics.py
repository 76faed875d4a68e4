import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import FORECASTERS, SETTLEMENT, growing

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")


def test_the_settlement_series_grades():
    checks = gf.GM11().fit(SETTLEMENT).diagnostics()
    assert checks["posterior_ratio"] == pytest.approx(0.1905, abs=5e-5)
    assert checks["mape"] == pytest.approx(12.38, abs=5e-3)
    assert (checks["grade"], checks["error_grade"]) == (1, 4)
    assert (checks["level_ratio_ok"], checks["smooth"]) == (False, False)
    assert gf.GM11().fit([10, 11, 12, 13, 14]).diagnostics()["smooth"]
    assert checks["range_of_use"] == "medium and long term"


def test_every_figure_against_its_definition():
    y = growing(9, 10) + np.random.default_rng(0).normal(0, 5, (9, 10))
    fit = gf.GM11().fit(y)
    checks, e, a = fit.diagnostics(), fit.residuals, fit.params["a"][:, None]
    level = y[:, :-1] / y[:, 1:]
    deviation = np.abs(1 - level * (1 - a / 2) / (1 + a / 2))
    small = np.abs(e - e.mean(axis=1, keepdims=True)) < 0.6745 * y.std(axis=1, keepdims=True)
    expected = {
        "relative_errors": 100 * np.abs(e / y),
        "mape": 100 * np.abs(e / y)[:, 1:].mean(axis=1),
        "mape_all": 100 * np.abs(e / y).mean(axis=1),
        "max_relative_error": 100 * np.abs(e / y).max(axis=1),
        "posterior_ratio": e.std(axis=1) / y.std(axis=1),
        "small_error_probability": small.mean(axis=1),
        "relational_degree": gf.relational_degree(y, fit.fitted[:, None], "absolute")[:, 0],
        "level_ratio_ok": (np.abs(np.log(level)) < 2 / 11).all(axis=1),
        "mean_ratio_deviation": deviation.mean(axis=1),
    }
    for name, values in expected.items():
        assert_allclose(checks[name], values, rtol=1e-10, err_msg=name)
    assert_allclose(checks["level_ratios"][:, 1:], level)
    assert_allclose(checks["smoothness_ratios"][:, 1:], y[:, 1:] / y.cumsum(axis=1)[:, :-1])
    assert_allclose(checks["ratio_deviations"][:, 1:], deviation)
    by_c = 1 + np.searchsorted([0.35, 0.5, 0.65, 0.8], checks["posterior_ratio"])
    by_p = 1 + np.searchsorted([-0.95, -0.8, -0.7, -0.6], -checks["small_error_probability"])
    assert_array_equal(checks["grade"], np.maximum(by_c, by_p))


def test_ranges_of_use():
    a = -np.array([0.1, 0.4, 0.7, 0.9])
    fit = gf.GM11().fit(((2 - a) / (2 + a))[:, None] ** np.arange(5))
    uses = ["medium and long term", "short term", "with caution", "needs a correction"]
    assert fit.diagnostics()["range_of_use"].tolist() == uses


def test_zeros_gaps_constants_and_failures():
    with pytest.warns(gf.ForecastWarning):
        fit = gf.GM11().fit([[40, 0, 0, 0], [np.nan, 3, 4, np.nan, 6, 7], [5] * 4, [1]])
    checks = fit.diagnostics()
    assert checks["zeros_left_out"].tolist() == [3, 0, 0, 0]
    assert np.isnan(checks["mape"]).tolist() == [True, False, False, True]
    assert np.isnan(checks["grade"]).tolist() == [False, False, True, True]
    assert checks["mape"][1] == pytest.approx(np.nanmean(checks["relative_errors"][1][2:]))
    assert "leaving out 3 readings of 0" in fit.summary()
    assert "too_short" in fit.summary(3)


def test_accumulated_data_are_checked_as_increments():
    plain, summed = gf.GM11().fit(SETTLEMENT), gf.GM11(accumulated=True).fit(gf.ago(SETTLEMENT))
    assert_allclose(
        summed.diagnostics()["ratio_deviations"], plain.diagnostics()["ratio_deviations"]
    )


def test_the_summary_is_what_a_paper_would_print(capsys):
    text = gf.GM11().fit(SETTLEMENT).summary()
    assert capsys.readouterr().out == text + "\n"
    for part in (
        "dX/dt -0.119592 X = 1.69302",
        "6.41",
        "In-sample",
        "posterior ratio C           0.190",
    ):
        assert part in text


@pytest.mark.parametrize("model", FORECASTERS, ids=repr)
def test_every_model_has_diagnostics_and_a_summary(model):
    y = np.sqrt(np.arange(3, 73))
    fit = model.fit(y)
    errors = np.abs(fit.residuals / y)
    assert fit.diagnostics()["mape_all"] == pytest.approx(100 * np.nanmean(errors))
    assert fit.summary().startswith(repr(model))


def test_diagnostics_as_a_table():
    y = growing(3, 8)
    df = pd.DataFrame({"unique_id": np.repeat([7, 5, 6], 8), "ds": [*range(8)] * 3, "y": y.ravel()})
    fit = gf.fit(df, [gf.GM11(), gf.Drift()])
    assert_allclose(
        fit.diagnostics()["GM11-mape"], gf.GM11().fit(y[[1, 2, 0]]).diagnostics()["mape"]
    )
    assert list(fit.limit) == ["unique_id", "GM11", "Drift"]
