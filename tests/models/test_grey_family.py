from dataclasses import replace
from functools import partial

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import SETTLEMENT, growing

import greyfast as gf
from greyfast.kernels.grey import Form

pytestmark = [
    pytest.mark.usefixtures("engine"),
    pytest.mark.filterwarnings("ignore:(?s).*suspect:greyfast.ForecastWarning"),
]

ORACLES = {
    gf.DGM11(): partial(oracles.ndgm, trend=False),
    gf.NDGM11(): oracles.ndgm,
    gf.Verhulst(accumulated=False): partial(oracles.ngbm, power=2),
    **{gf.NGBM11(p): partial(oracles.ngbm, power=p) for p in (-0.7, 0, 0.4, 1.5)},
    **{gf.FGM11(r): partial(oracles.fgm, order=r) for r in (0.15, 1, 1.6)},
    gf.GM21(): oracles.gm21,
    gf.DGM21(): oracles.dgm21,
    gf.QuadraticGM(): oracles.quadratic,
}
GREY = [gf.GM11(), gf.NeuralGM11(), gf.NGBM11(), gf.FGM11(), *ORACLES]
K = np.arange(20.0)


@pytest.mark.parametrize("factor", [1, 1e-200, 1e100])
@pytest.mark.parametrize("length", [5, 13, 30])
@pytest.mark.parametrize("model", ORACLES, ids=repr)
def test_agrees_with_a_high_precision_oracle(model, length, factor):
    y = growing(1, length, seed=length)[0]
    params, values = ORACLES[model](y, 3)
    fit = model.fit(y * factor)
    assert_allclose(np.append(fit.fitted, fit.predict(3)) / factor, values, rtol=1e-9)
    assert_array_equal(model.forecast(y * factor, 3), fit.predict(3))
    if factor == 1:
        assert_allclose(
            list(fit.params.values())[: len(params)], np.array(params, float), rtol=1e-9
        )


@pytest.mark.parametrize(
    "y",
    [
        10 + 3 * np.sin(0.9 * K),  # complex roots
        30 + 0.5 * K**2,  # roots near 0
        50 + K + 2 * (-1) ** K + np.sin(K),  # a large root, on which a forward run cancels
    ],
)
def test_gm21_for_every_kind_of_root(y):
    fit = gf.GM21().fit(y)
    assert_allclose(np.append(fit.fitted, fit.predict(2)), oracles.gm21(y, 2)[1], rtol=1e-8)


@pytest.mark.parametrize(
    ("model", "curve"),
    [
        (gf.DGM11(), 3 * 1.2**K),
        (gf.DGM11(), 3 * (-0.8) ** K),
        (gf.DGM11(accumulated=True), 40 - 35 * 0.8**K),
        (gf.NDGM11(), 5 * 0.9**K + 7),
        (gf.NDGM11(), 4 + 2 * K),
        (gf.QuadraticGM(), 4 + 2 * K),
        (gf.NeuralGM11(), 3 * 1.2**K),
        (gf.NeuralGM11(accumulated=True), 40 - 35 * 0.8**K),
        (gf.Hyperbolic(), -2 - K / (3 + 0.2 * K)),
        (gf.Rolling(gf.DGM11(), "new_information"), 3 * 1.2**K),
    ],
    ids=lambda value: repr(value) if isinstance(value, gf.Forecaster) else "",
)
def test_a_model_recovers_the_curve_that_it_is_exact_on(model, curve):
    fit = model.fit(curve[:14])
    assert_allclose(np.append(fit.fitted, fit.predict(6)), curve, rtol=1e-9)


def test_data_that_solve_the_grey_equation_give_back_its_parameters():
    totals = [1.0]
    for _ in range(12):  # x - 0.6 z = -0.01 z^2, solved for the next total
        totals.append(max(np.roots([0.01, 2 - 0.6, -2 * totals[-1]])) * 2 - totals[-1])
    fit = gf.Verhulst().fit(totals)
    assert fit.params == pytest.approx({"a": -0.6, "b": -0.01})
    assert fit.limit == pytest.approx(60)


def test_the_searches_find_a_planted_power_and_order():
    totals = ((2**0.65 - 30) * np.exp(-0.03 * K) + 30) ** (1 / 0.65)
    assert gf.NGBM11().fit(gf.iago(totals)).params["power"] == pytest.approx(0.35, abs=0.03)
    planted = gf.iago(60 - 55 * np.exp(-0.05 * K), 0.437)
    assert gf.FGM11().fit(planted).params["order"] == pytest.approx(0.437, abs=0.005)
    printed = gf.NGBM11().fit([129, 151, 132, 144, 119, 125, 127, 132])  # R's Greymodels 2.0.1
    assert printed.params["power"] == -0.433


def test_quadratic_sea_level():
    """Shenzhen's accumulated sea level, from 2003, as its paper prints it."""
    t = np.arange(1, 9)
    fit = gf.QuadraticGM().fit(gf.iago(4.467 * t**2 + 25.56 * t + 50.12), t=2002 + t)
    assert fit.params == pytest.approx({"p2": 4.467, "p1": 25.56, "p0": 50.12})
    assert_allclose(fit.predict(at=[2020, 2050]), [181.905, 449.925])


@pytest.mark.parametrize("factor", [1e-12, 1, 1e15])
def test_the_neural_fit_of_the_settlement_series(factor):
    errors = [np.sum((m.fit(SETTLEMENT * factor).residuals / factor) ** 2) for m in GREY[:2]]
    assert errors == pytest.approx([1.68503, 1.58058], rel=1e-3)


@pytest.mark.parametrize("model", [m for m in GREY if m not in GREY[1:4]], ids=repr)
def test_accumulated_data_give_the_accumulated_result(model):
    y = growing(2, 9)
    plain, summed = model.fit(y), replace(model, accumulated=True).fit(gf.ago(y))
    expected = gf.ago(np.hstack([plain.fitted, plain.predict(3)]))
    assert_allclose(np.hstack([summed.fitted, summed.predict(3)]), expected, rtol=1e-9)


@pytest.mark.parametrize(
    "model",
    [*GREY[:4], gf.DGM11(), gf.NDGM11(), gf.Verhulst(), gf.GM21(), gf.DGM21(), gf.QuadraticGM(),
     gf.Hyperbolic(), gf.GM11(accumulated=True), gf.Hybrid(gf.GM11(), gf.Markov())],
    ids=repr,
)  # fmt: skip
@pytest.mark.parametrize("level", [0, 0.1, -7])
def test_constant_data_are_ordinary(model, level):
    forecast, status = model.forecast([level] * 7, 3, return_status=True)
    assert status == "ok"
    assert_allclose(forecast, level, rtol=1e-12)


@pytest.mark.parametrize(
    ("model", "y", "status"),
    [
        (gf.DGM11(), [3, 0, 0, 0, 5], "singular"),
        (gf.NDGM11(), [3, 2, 2, 2, 5], "singular"),
        (gf.GM21(), 2 * 1.1 ** K[:8], "singular"),
        (gf.DGM21(), [1, 4, 4, 4, 4], "singular"),
        (gf.Hyperbolic(), [1, 1, 1, 2], "singular"),
        (gf.Verhulst(), [0, 1, 3, 5, 6], "out_of_domain"),
        (gf.NGBM11(0.5), [1, 2, -9, 3, 4], "out_of_domain"),
        (gf.Verhulst(), 1 / (9 - K[:7]), "pole"),
        (gf.Hyperbolic(), K[:7] / (9 - K[:7]), "pole"),
        (gf.FGM11(1), [0.1, 0.1, 0.1, 0.1, 9], "unstable"),
        (gf.Rolling(gf.Verhulst()), 1 / (9 - K[:7]), "refit_failed"),
    ],
)
def test_failures_name_their_cause(model, y, status):
    with pytest.raises(ValueError, match=status):
        model.forecast(y, 6)


@pytest.mark.parametrize("factor", [1, 3.3, 1e-12])
def test_units_do_not_decide_the_side_of_a_stability_bound(factor):
    with pytest.warns(gf.ForecastWarning):
        fit = gf.GM11().fit(factor * np.array([[5, 9, 0, 0, 0], [1, 1, 3, 9, 27]]))
    assert fit.status.tolist() == ["unstable", "ok"]


SATURATING = 40 - 35 * 0.8 ** K[:12] + 0.02 * np.sin(K[:12])


@pytest.mark.parametrize(
    "model",
    [
        *(m(accumulated=True) for m in (gf.GM11, gf.DGM11, gf.NeuralGM11, gf.NGBM11, gf.Verhulst)),
        gf.NGBM11(0.3, accumulated=True),
        gf.FGM11(1, accumulated=True),
        gf.NDGM11(),
        gf.DGM21(),
        gf.Hyperbolic(),
    ],
    ids=repr,
)
def test_the_limit_is_where_the_forecast_ends(model):
    fit = model.fit(SATURATING)
    assert fit.limit == pytest.approx(fit.predict(10_000)[-1], rel=1e-3)
    assert 33 < fit.limit < 60


def test_the_three_methods_for_final_settlement_on_uneven_days():
    days = np.array([0, 5, 12, 20, 31, 45, 52, 70, 88, 101])
    fit = gf.Hyperbolic().fit(2 + days / (1.5 + 0.025 * days), t=days)
    assert fit.params == pytest.approx({"S0": 2, "p": 1.5, "q": 0.025})
    assert (fit.limit, fit.predict(at=[365])[0]) == pytest.approx((42, 2 + 365 / 10.625))
    for model in gf.DGM11(accumulated=True), gf.GM11(accumulated=True):
        assert model.fit(80 - 80 * np.exp(-days / 40), t=days).limit == pytest.approx(80, rel=0.01)
    assert np.isnan([gf.GM11().fit(SETTLEMENT).limit, gf.Drift().fit(SETTLEMENT).limit]).all()


@pytest.mark.parametrize(
    "model", [gf.GM11(), gf.FGM11(), gf.Drift(), gf.Hybrid(gf.GM11(), gf.Fourier())], ids=repr
)
def test_a_window_is_the_last_readings(model):
    y = [[np.inf, *growing(1, 11)[0]], growing(1, 6)[0], [*SETTLEMENT[:-2], np.nan, 6.4]]
    fit, cut = replace(model, window=8).fit(y), model.fit([series[-8:] for series in y])
    assert_array_equal(fit.predict(3), cut.predict(3))
    assert_array_equal(fit.model.forecast(y, 3), cut.predict(3))
    assert_allclose(fit.fitted[0], [np.nan] * 4 + list(cut.fitted[0]))
    assert_allclose(fit.diagnostics()["mape"], cut.diagnostics()["mape"])


@pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")
@pytest.mark.parametrize("model", [gf.FGM11, gf.NGBM11, partial(gf.NGBM11, 0.023)])
def test_zeros_in_accumulated_data_survive_a_change_of_units(model):
    y = [
        [0, 234, 50, 157, 26, 112, -12, 227, 0, -14, 174],
        [0, 113, 23, 124, 10, -10],
        [0, 3, 3, 1, 0],
    ]
    expected = model(accumulated=True).forecast(y, 1)
    for factor in 1e-5, 1e-2, 1e-12:
        scaled = model(accumulated=True).forecast([factor * np.array(series) for series in y], 1)
        assert_allclose(scaled / factor, expected, rtol=1e-6, atol=1e-9)


def test_limits_of_level_and_fading_series():
    assert [m.fit([5] * 6).limit for m in (gf.GM11(), gf.DGM21(), gf.Hyperbolic())] == [5] * 3
    assert gf.Verhulst().fit(100 * 0.7 ** K[:8]).limit == 0
    assert np.isnan(gf.FGM11(1.07, accumulated=True).fit(SATURATING).limit)


def test_a_long_fourier_period_stays_tame():
    y = [10, 11.3, 12.1, 13.9, 14.7, 16.8, 18.1, 20.5, 22, 24.9]
    forecast = gf.Hybrid(gf.GM11(), gf.Fourier(period=52)).forecast(y, 3)
    assert_allclose(forecast, gf.GM11().forecast(y, 3), atol=0.5)


def test_both_engines_list_the_same_forms():
    core = pytest.importorskip("greyfast._core")
    ours = [(form.name.title().replace("_", ""), form.coefficients, form.driven) for form in Form]
    assert ours == core.grey_forms
    assert list(Form) == list(range(len(Form)))
