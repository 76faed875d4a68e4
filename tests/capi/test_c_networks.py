"""The C library's networks are Python's, and trained ones can cross between the two."""

import c_library as c
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf

pytestmark = pytest.mark.usefixtures("simd")

CODES = {
    "activation": ["tansig", "logsig", "purelin"],
    "output": ["tansig", "logsig", "purelin"],
    "trainer": ["sgd", "gd", "adaptive", "rprop", "lm", "bayes"],
    "init": ["nguyen-widrow", "uniform", "positive"],
    "scale": [False, True, "standard"],
}
PLAIN = {"hidden": (4,), "trainer": "sgd", "epochs": 12, "restarts": 1, "scale": True}


def tables(count, rows, inputs=3, outputs=1):
    X = np.random.default_rng(count).uniform(-1, 1, (count, rows, inputs))
    return 10 + 3 * X, 0.5 + 0.3 * np.sin(X.sum(axis=2, keepdims=True) + np.arange(outputs))


def in_c(name, inputs, outputs, options):
    fields = {key: CODES[key].index(v) if key in CODES else v for key, v in options.items()}
    fields["float32"] = fields.pop("dtype", None) == "float32"
    return c.network(name, inputs, outputs, **fields)


def check_agreement(name, options, X, y):
    fit = getattr(gf, name)(**options).fit(X, y)
    network = in_c(name, X.shape[2], y.shape[2], options)
    weights, scaling, status = c.train(network, X, y)
    assert set(status) == {"ok"}
    assert_array_equal(scaling, np.hstack(fit.scaling))
    predicted, status = c.predict(network, weights, scaling, X + 0.1)
    assert set(status) == {"ok"}
    assert_allclose(predicted.reshape(y.shape), fit.predict(X + 0.1), rtol=1e-9)


@pytest.mark.parametrize(("count", "inputs", "outputs"), [(1, 3, 1), (21, 5, 2), (2, 1, 1)])
@pytest.mark.parametrize("name", ["BP", "GABP"])
def test_the_defaults(name, count, inputs, outputs):
    check_agreement(name, {}, *tables(count, 20, inputs, outputs))


def test_the_default_trainer_of_a_large_network():
    check_agreement("BP", {"epochs": 3}, *tables(1, 20, inputs=80))


@pytest.mark.parametrize("count", [1, 19])
@pytest.mark.parametrize(
    "options",
    [
        *({option: value} for option, values in CODES.items() for value in values),
        *({"scale": "standard", "output": output} for output in CODES["output"]),
        {"hidden": (5, 3, 2)},
        {"hidden": (2,) * 16},
        {"restarts": 3, "seed": 2**62},
        {"learning_rate": 0.1, "momentum": 0.5},
        {"validation": 0.25, "epochs": 200},
        {"goal": 0.2},
        {"noise": 0.1},
        {"dtype": "float32"},
        {"epochs": 0},
    ],
    ids=str,
)
def test_each_option(options, count):
    check_agreement("BP", PLAIN | options, *tables(count, 18, outputs=2))


@pytest.mark.parametrize("epochs", [0, 5])
def test_the_options_of_the_genetic_search(epochs):
    options = {"population": 13, "generations": 7, "mutation": 0.3, "epochs": epochs}
    check_agreement("GABP", options, *tables(5, 18))


def test_a_network_trained_in_python_runs_in_c():
    (X,), (y,) = tables(1, 30, outputs=2)
    fit = gf.BP((5, 4), activation="logsig", trainer="lm", epochs=20).fit(X, y)
    weights = c.flat(np.column_stack(layer) for layer in fit.weights)
    network = c.network("BP", 3, 2, hidden=(5, 4), activation=1, restarts=1)
    assert_array_equal(c.predict(network, weights, c.flat(fit.scaling), [X])[0], fit.predict(X))


def test_tables_of_any_lengths_fail_alone():
    lengths = [20, 0, 7, 1, 12, 12, 2]
    X, y = ([t[:n] for t, n in zip(part, lengths, strict=True)] for part in tables(7, 20))
    X[4][11, 0], y[5][0] = np.inf, np.nan
    options = PLAIN | {"validation": 0.2}
    network = in_c("BP", 3, 1, options)
    weights, scaling, status = c.train(network, X, y)
    assert status.tolist() == ["ok", "too_short"] * 2 + ["not_finite"] * 2 + ["ok"]
    assert_array_equal(np.isnan(weights).all(axis=1), status != "ok")

    predicted, later_status = c.predict(network, weights, scaling, X)
    assert_array_equal(later_status, np.where(status == "ok", "ok", "not_finite"))
    for i, ours in enumerate(np.split(predicted, np.cumsum(lengths)[:-1])):
        python = gf.BP(**options).fit(X[i], y[i]).predict(X[i]) if status[i] == "ok" else np.nan
        assert_allclose(ours, python, rtol=1e-9)


def test_divergence_and_overflow_are_named():
    X, y = tables(1, 20)
    network = in_c("BP", 3, 1, PLAIN | {"learning_rate": 10, "scale": False})
    weights, scaling, status = c.train(network, X, 1e9 * y)
    assert (status.tolist(), np.isnan(weights).all()) == (["diverged"], True)
    predicted, status = c.predict(network, np.full_like(weights, 1e308), scaling, X)
    assert (status.tolist(), np.isnan(predicted).all()) == (["overflow"], True)
