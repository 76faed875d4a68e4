"""Bad arguments and limits are refused at once, by name."""

import numpy as np
import pandas as pd
import pytest

import greyfast as gf

Y = np.arange(1.0, 9)
DATES = np.arange("2020-01-01", "2020-01-09", dtype="M8[D]")
X = Y[:, None]
forecast = gf.GM11().forecast


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: forecast(Y, 0), "horizon h"),
        (lambda: forecast(Y, 10**9), "limit"),
        (lambda: forecast(Y, 2.0), "whole number"),
        (lambda: forecast(np.broadcast_to(Y, (10**8, 8)), 1000), "limit"),
        (lambda: forecast(np.broadcast_to(1.0, 10**10)), "limit"),
        (lambda: forecast(3.0), "0-D"),
        (lambda: forecast(np.ones((2, 2, 5))), "3-D"),
        (lambda: forecast([[1, 2], 3]), "flat sequence"),
        (lambda: forecast(["1", "2", "3", "4"]), "real numbers"),
        (lambda: forecast([1, 2, None, "n/a"]), "real numbers"),
        (lambda: forecast(Y + 1j), "real numbers"),
        (lambda: forecast(pd.DataFrame({"y": Y})), "data frame"),
        (lambda: forecast(Y, t=Y[1:]), "7 times for the 8 readings"),
        (lambda: forecast([Y, Y, Y], t=[Y, Y]), "2 rows"),
        (lambda: forecast(Y, t=["5/12/2007"] * 8), "ISO 8601"),
        (lambda: forecast(Y, at=[9]), "pass t="),
        (lambda: forecast(Y, 2, t=Y, at=[9]), "not both"),
        (lambda: forecast(Y, t=Y, at=[np.nan]), "missing"),
        (lambda: forecast(Y, t=DATES, at=[9]), "must hold dates"),
        (lambda: forecast(Y, freq=1), "pass t="),
        (lambda: forecast(Y, t=Y, freq="D"), "times are numbers"),
        (lambda: forecast(Y, t=DATES, freq="fortnight"), "not a frequency"),
        (lambda: forecast(Y, t=Y, duplicates="sum"), "duplicates must be"),
        (lambda: forecast(Y, fallback="naive"), "fallback must be a forecaster"),
        (lambda: gf.GM11(alpha=2), "alpha"),
        (lambda: gf.NonEquidistantGM11("spline"), "method"),
        (lambda: gf.Hybrid(gf.GM11(), gf.BP()), "Lagged"),
        (lambda: gf.Lagged(gf.GM11()), "regressor"),
        (lambda: gf.Lagged(gf.BP(), lags=0), "lags"),
        (lambda: gf.BP(hidden=0), "hidden"),
        (lambda: gf.BP(activation="relu"), "activation"),
        (lambda: gf.BP(learning_rate=np.nan), "learning_rate"),
        (lambda: gf.BP((5000, 5000)).fit(X, Y), "weights in a network"),
        (lambda: gf.GABP(population=10**7), "population"),
        (lambda: gf.GABP(100_000, population=10_000).fit(X, Y), "population times weights"),
        (lambda: gf.BP().fit(X, Y[1:]), "y must be shaped"),
        (lambda: gf.BP().fit(X[:0], Y[:0]), "at least one row"),
        (lambda: gf.BP().fit(X, Y * np.nan), "NaN"),
        (lambda: gf.BP(3).fit(X, Y, weights=[(X, Y)]), "2 .W, b. pairs"),
        (lambda: gf.BP(3).fit(X, Y, weights=[(X, Y), (X, Y)]), "W of layer 0"),
        (lambda: gf.BP(epochs=1).fit(X, Y).predict(np.ones((3, 2))), "X must be shaped"),
        (lambda: gf.BP(epochs=1).fit(X, Y).predict([[np.inf]]), "infinite"),
        (lambda: gf.BP().fit(pd.DataFrame({"a": Y}), Y).predict(pd.DataFrame({"b": Y})), "columns"),
        (lambda: gf.GM11(window=3), "window"),
        (lambda: gf.NGBM11(power=1), "cannot be 1"),
        (lambda: gf.FGM11().forecast(np.ones(10**5)), "window="),
        (lambda: gf.Markov([5, 10]), "below 1"),
        (lambda: gf.Hybrid(gf.Naive(), gf.Fourier()).forecast(np.ones(10**5)), "harmonics="),
        (lambda: gf.Rolling(gf.GM1N()), "needs drivers"),
        (lambda: gf.GM1N().fit(Y, X=X[1:]), "7 rows for the 8 readings"),
        (lambda: gf.buffer(-Y, "geometric"), "positive"),
        (lambda: gf.relational_degree(Y, [Y[1:]]), "one length"),
        (lambda: gf.Network([1, 2]), "pairs"),
        (lambda: gf.GMDH().fit(X[:5], Y[:5]), "at least 6 rows"),
        (lambda: gf.GMDH("combinatorial").fit(np.ones((8, 30)), Y), "limit"),
        (lambda: gf.BP(1000, trainer="lm").fit(X, Y), "limit"),
        (lambda: gf.ago(np.ones(10**6), 0.5), "limit"),
        (lambda: gf.config(threads=0).__enter__(), "threads"),
        (lambda: gf.config(engine="gpu").__enter__(), "engine"),
    ],
)
def test_refusal_names_the_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_masked_and_none_readings_are_missing():
    expected = forecast([1, 2, np.nan, 4, 5], 1)
    assert forecast(np.ma.masked_equal([1, 2, -999, 4, 5], -999), 1) == expected
    assert forecast([np.ma.masked_equal([1, 2, -999, 4, 5], -999)], 1) == expected
    assert forecast([1, 2, None, 4, 5], 1) == expected
    assert forecast(pd.Series([1, 2, None, 4, 5], dtype="Int64"), 1) == expected


def test_the_core_checks_what_it_is_given():
    core = pytest.importorskip("greyfast._core")
    launch = (0, 1, 1, None)
    with pytest.raises(TypeError):
        core.accumulate(launch, (Y, np.array([0, 99, 8]), 0, 2), 1.0, np.empty(8))
    with pytest.raises(ValueError, match="do not fit"):
        core.accumulate(launch, (Y, np.array([0, 3, 8]), 0, 2), 1.0, np.empty(7))
