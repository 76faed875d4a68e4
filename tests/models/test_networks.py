from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import oracles
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import flat

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")


SGD = partial(gf.BP, trainer="sgd")


def tables(count, rows=12, inputs=3, seed=0):
    X = np.random.default_rng(seed).uniform(-1, 1, (count, rows, inputs))
    return X, np.sin(X[..., 0] + X[..., -1]) * X[..., 1 % inputs]


def random_weights(sizes):
    random = np.random.default_rng(1)
    return [(random.normal(0, 0.6, (b, a)), random.normal(0, 0.6, b)) for a, b in pairwise(sizes)]


def one_of(weights, i):
    return [(W[i], b[i]) for W, b in weights]


@pytest.mark.parametrize("count", [1, 5])  # a lone network and many take different layouts
@pytest.mark.parametrize(
    ("sizes", "activation", "output"),
    [
        *[((3, units, 1), "tansig", "purelin") for units in (1, 3, 8, 11, 16, 37)],
        ((2, 5, 3), "logsig", "logsig"),
        ((3, 9, 5, 2), "logsig", "purelin"),
        ((1, 3, 6, 2, 1), "tansig", "tansig"),
        ((4, 3, 1), "purelin", "purelin"),
    ],
)
def test_steps_follow_the_gradient_by_finite_differences(sizes, activation, output, count):
    random = np.random.default_rng(0)
    X, y = random.uniform(-1, 1, (count, 3, sizes[0])), random.uniform(0, 1, (count, 3, sizes[-1]))
    options = {"activation": activation, "output": output, "scale": False, "goal": 0, "epochs": 2}
    for momentum in 0, 0.5:
        weights = random_weights(sizes)
        net = SGD(sizes[1:-1], learning_rate=0.05, momentum=momentum, **options)
        trained = one_of(net.fit(X, y, weights=weights).weights, -1)

        changes = [(0 * W, 0 * b) for W, b in weights]
        for x, target in 2 * list(zip(X[-1], y[-1], strict=True)):

            def loss(weights, x=x, target=target):
                return np.sum((oracles.network(weights, x, activation, output) - target) ** 2) / 2

            gradient = oracles.numeric_gradient(loss, weights)
            for layer in zip(weights, changes, gradient, strict=True):
                for part, change, slope in zip(*layer, strict=True):
                    change[:] = momentum * change - 0.05 * slope
                    part += change
        assert_allclose(flat(trained), flat(weights), atol=1e-8)


def test_tanh_is_exact_to_rounding():
    x = np.concatenate([np.linspace(-25, 25, 20_001), [-1e300, 1e300, 1e-300]])
    identity = [(np.ones((1, 1)), np.zeros(1))] * 2
    fit = SGD(1, epochs=0, scale=False).fit([[0.0]], [0.0], weights=identity)
    assert_allclose(fit.predict(x), np.tanh(x), rtol=0, atol=7e-16)


NETS = [
    SGD(epochs=60, goal=0.1, learning_rate=0.05),
    SGD(5, epochs=30, noise=0.05, momentum=0.3, init="uniform", restarts=2),
    SGD((4, 3), epochs=60, validation=0.25, activation="logsig", init="positive"),
    gf.GABP(4, population=13, generations=12, epochs=10),
]


@pytest.mark.parametrize("net", NETS, ids=repr)
def test_many_networks_equal_each_alone_and_on_numba(net):
    X, y = tables(19)
    fit = net.fit(X, y)
    with gf.config(engine="numba"):
        assert_allclose(net.fit(X, y).predict(X), fit.predict(X), atol=1e-10)
    for i in 0, 9, 18:
        alone = net.fit(X[i], y[i])
        assert_allclose(alone.predict(X[i]), fit.predict(X)[i], atol=1e-10)
        assert alone.stop_reason == fit.stop_reason[i]


@pytest.mark.parametrize("net", NETS, ids=repr)
def test_the_seed_settles_everything(net):
    (X,), (y,) = tables(1)
    assert_array_equal(net.fit(X, y).predict(X), net.fit(X, y).predict(X))
    assert (net.fit(X, y).predict(X) != replace(net, seed=1).fit(X, y).predict(X)).all()


@pytest.mark.parametrize("count", [1, 20])
def test_float32_is_near_float64(count):
    X, y = tables(count)
    single, double = (SGD(epochs=50, dtype=t).fit(X, y).predict(X) for t in ("float32", "float64"))
    assert_allclose(single, double, atol=1e-4)
    fit = gf.GABP(epochs=0, scale=False, dtype="float32").fit(X[0], y[0])
    assert np.mean((fit.predict(X[0]) - y[0]) ** 2) == pytest.approx(
        fit.history["ga"][-1], rel=1e-3
    )


def test_each_network_stops_by_itself():
    X, y = tables(20)
    fit = SGD(goal=0.05, epochs=150).fit(X, y, history=True)
    assert set(fit.stop_reason) == {"goal", "epochs"}
    for curve, reason in zip(fit.history["train"], fit.stop_reason, strict=True):
        run = curve[~np.isnan(curve)]
        assert (run[:-1] > 0.05).all()
        assert run[-1] <= 0.05 if reason == "goal" else len(run) == 150
    assert SGD(epochs=5).fit(X, y).history == {}


def test_a_goal_of_zero_runs_every_epoch():
    zero = [(np.zeros((2, 1)), np.zeros(2)), (np.zeros((1, 2)), np.zeros(1))]
    fit = SGD(2, goal=0, epochs=7).fit([[0], [1]], [3, 3], weights=zero)
    assert fit.history["train"].tolist() == [0] * 7
    assert fit.predict([[5]]).tolist() == [3]


def test_validation_keeps_the_best_weights_and_scales_by_training_rows():
    (X,), _ = tables(1, 20)
    y = np.random.default_rng(0).normal(size=20)
    y[-1] = 9
    fit = SGD(validation=0.25, learning_rate=0.05).fit(X, y)
    curve = fit.history["validation"]
    assert (fit.stop_reason, curve.argmin()) == ("validation", len(curve) - 7)
    assert fit.scaling.y_spread == pytest.approx(np.ptp(y[:15]) / 2)
    error = (fit.predict(X[15:]) - y[15:]) / fit.scaling.y_spread
    assert np.mean(error**2) == pytest.approx(curve.min())


def test_restarts_are_averaged():
    (X,), (y,) = tables(1)
    fit = SGD(epochs=20, restarts=5).fit(X, y)
    each = [member.predict(X) for member in fit.members]
    assert_allclose(fit.predict(X), np.mean(each, axis=0))
    assert len(np.unique(each, axis=0)) == 5
    with pytest.raises(AttributeError, match="members"):
        _ = SGD((2, 2), epochs=1, restarts=2).fit(X, y).weights


def test_one_bad_table_does_not_stop_the_batch():
    X, y = tables(12)
    clean = SGD(epochs=20, scale=False).fit(X, y).predict(X[0])
    X[3, 2, 1], y[7] = np.nan, 1e200
    with pytest.warns(gf.ForecastWarning, match=r"not_finite \(id 3\)"):
        fit = SGD(epochs=20, scale=False).fit(X, y)
    assert (fit.status[3], fit.status[7]) == ("not_finite", "diverged")
    clean[[3, 7]] = np.nan
    assert_allclose(fit.predict(X[0]), clean, atol=1e-12)


def test_predict_mirrors_the_shape_of_the_targets():
    X, y = tables(2)
    net = SGD(8, epochs=1)
    assert net.fit(X[0], y[0]).predict(X[0, :5]).shape == (5,)
    assert net.fit(X[0], y[0]).predict(X[0, 0]).shape == ()
    assert net.fit(X[0], y[0, :, None]).predict(X[0, :0]).shape == (0, 1)
    assert net.fit(X, X[..., :2]).predict(X[:, :5]).shape == (2, 5, 2)
    assert [W.shape for W, _ in net.fit(X, y).weights] == [(2, 8, 3), (2, 1, 8)]


def test_the_search_keeps_its_best_and_backpropagation_refines_it():
    (X,), (y,) = tables(1, 30)
    history = gf.GABP(goal=0).fit(X, y).history
    assert (len(history["ga"]), len(history["train"])) == (100, 1000)
    assert (np.diff(history["ga"]) <= 0).all()
    assert history["train"][-1] < history["ga"][-1] < history["ga"][0] / 3


def test_the_search_is_no_worse_than_its_starting_weights():
    (X,), (y,) = tables(1, 30)
    trained = SGD(8, learning_rate=0.05).fit(X, y)
    searched = gf.GABP(generations=1, epochs=0).fit(X, y, weights=trained.weights)
    assert np.sum((searched.predict(X) - y) ** 2) <= np.sum((trained.predict(X) - y) ** 2) + 1e-12
