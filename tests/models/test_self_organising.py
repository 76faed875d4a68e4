from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")


def table(seed, rows=300, inputs=12):
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (rows, inputs))
    return X, X[:, 1] * X[:, 4] + np.sin(2 * X[:, -2]) + random.normal(0, 0.05, rows)


def test_a_quadratic_in_two_inputs_is_recovered():
    X = table(0, 60, 6)[0] * 10 + 50
    y = 3 + 2 * X[:, 1] - 0.5 * X[:, 1] * X[:, 4] + X[:, 4] ** 2
    fit = gf.GMDH().fit(X[:40], y[:40])
    assert fit.inputs == [1, 4]
    assert_allclose(fit.predict(X[40:]), y[40:], rtol=1e-8)
    assert fit.influence[1] == pytest.approx(np.mean(2 - 0.5 * X[:40, 4]))


def test_the_combinatorial_search_against_brute_force():
    X, _ = table(1, 45, 6)
    y = X @ [2, 0, -1, 0, 0, 0.3] + np.random.default_rng(0).normal(0, 0.1, 45)
    group, place = np.divmod(np.arange(45), 3)
    check = place == ((group + 1) * (5**0.5 - 1) / 2 % 1 * 3).astype(int)
    design = np.column_stack([X, np.ones(45)])

    def error(subset):
        columns = design[:, [*subset, -1]]
        fitted = np.linalg.lstsq(columns[~check], y[~check])[0]
        return np.sum((columns[check] @ fitted - y[check]) ** 2)

    levels = [min(combinations(range(6), size), key=error) for size in range(1, 7)]
    winner = next(a for a, b in zip(levels, levels[1:], strict=False) if error(b) >= error(a))  # noqa: RUF007
    fit, columns = gf.GMDH("combinatorial").fit(X, y), design[:, [*winner, -1]]
    assert fit.inputs == list(winner)
    assert_allclose(fit.predict(X), columns @ np.linalg.lstsq(columns, y)[0], atol=1e-8)


@pytest.mark.parametrize("kind", ["layered", "combinatorial"])
def test_the_printed_polynomial_is_the_model(kind):
    X, y = table(2, inputs=6)
    frame = pd.DataFrame(5 * X + 3, columns=list("abcdef"))
    fit = gf.GMDH(kind).fit(frame, 100 * y - 7)
    values = {name: frame[name].to_numpy() for name in frame}
    exec(str(fit), values)
    assert_allclose(values["y"], fit.predict(frame), atol=1e-6)


@pytest.mark.parametrize(
    "model", [gf.GMDH(), gf.GMDH("combinatorial"), gf.AutoBP([2, 5])], ids=repr
)
def test_many_tables_equal_each_alone_and_on_numba(model):
    X, y = map(np.array, zip(*(table(seed, 60, 6) for seed in range(5)), strict=True))
    y[1], y[3] = X[1, :, 0], 4
    X[4, 0, 3] = np.nan
    with pytest.warns(gf.ForecastWarning, match=r"not_finite \(id 4\)"):
        fit = model.fit(X, y)
    assert (fit.inputs[1].tolist(), fit.predict(X[0])[3, 0]) == ([0], 4)
    for i in range(3):
        with gf.config(engine="numba"):
            alone = model.fit(X[i], y[i])
        assert_array_equal(fit.inputs[i], alone.inputs)
        assert_allclose(fit.predict(X[i])[i], alone.predict(X[i]), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_autobp_finds_three_inputs_among_twelve(seed):
    X, y = table(seed, 400)
    fit = gf.AutoBP(range(1, 9)).fit(X[:300], y[:300])
    assert {1, 4, 10} <= set(fit.inputs)
    assert len(fit.inputs) <= 5
    assert np.sqrt(np.mean((fit.predict(X[300:]) - y[300:]) ** 2)) < 0.09
    assert fit.weights[0][0].shape == (fit.hidden, 12)
    assert not np.delete(fit.weights[0][0], fit.inputs, axis=1).any()
    sizes, errors = fit.search.values()
    assert fit.hidden == sizes[errors <= 1.1 * errors.min() + 1e-4][0]


@pytest.mark.parametrize(
    "regressor",
    [gf.BP(), gf.GABP(), gf.GMDH(), gf.GMDH("combinatorial"), gf.AutoBP([1, 3])],
    ids=repr,
)
def test_any_regressor_forecasts_a_driven_trend(regressor):
    rain = np.random.default_rng(0).uniform(0, 1, (2, 64, 1))
    y = 1e15 * (100 + np.cumsum(0.5 + 2 * rain[..., 0], axis=1))
    forecast = gf.Lagged(regressor, lags=2, difference=1).forecast(y[:, :60], 4, X=rain)
    assert_allclose(forecast, y[:, 60:], atol=0.25e15, rtol=0)


def test_no_season_or_factor_hides_in_the_held_out_rows():
    forecast = gf.Lagged(gf.AutoBP([2, 3]), lags=4).forecast(np.tile([10, 10, 10, 19], 12), 4)
    assert_allclose(forecast, [10, 10, 10, 19], atol=0.5)
    levels = np.array(list(product(range(3), repeat=3)), float)
    assert gf.GMDH().fit(levels, levels @ [1, 2, 3]).inputs == [0, 1, 2]


def test_a_polynomial_in_large_times_keeps_its_digits():
    frame, y = pd.DataFrame({"z1": 1.7e9 + 10 * np.arange(60)}), (np.arange(60) / 30 - 1) ** 2
    values = {"z1": frame["z1"]}
    exec(str(gf.GMDH().fit(frame, y)), values)
    assert_allclose(values["y"], y, atol=1e-8)
