import numpy as np
import oracles
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf

pytestmark = [
    pytest.mark.usefixtures("engine"),
    pytest.mark.filterwarnings("ignore:(?s).*suspect:greyfast.ForecastWarning"),
]

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(5, 15, (11, 12, 2))
Y = 20 + X[:, :9] @ [2, 0.5] + RANDOM.normal(0, 0.2, (11, 9))
MODEL = gf.GMC1N()


@pytest.mark.parametrize("model", [gf.GM1N(), MODEL, gf.GMC1N("midpoint")], ids=repr)
@pytest.mark.parametrize("factor", [1, 1e80])
def test_agrees_with_a_high_precision_oracle(model, factor):
    fit = model.fit(Y * factor, X=X[:, :9])
    values = np.hstack([fit.fitted, fit.predict(3, X_future=X[:, 9:])]) / factor
    params = np.column_stack(list(fit.params.values()))
    params[:, 1:] /= factor
    for i in 0, 10:
        if model == gf.GM1N():
            expected = oracles.gm1n(Y[i], X[i])
        else:
            expected = oracles.gmc1n(Y[i], X[i], model.quadrature)
        assert_allclose(params[i], np.array(expected[0], float), rtol=1e-9)
        assert_allclose(values[i], expected[1], rtol=1e-9)


def test_every_way_to_pass_drivers():
    expected = MODEL.forecast(Y, 3, X=X[:, :9], X_future=X[:, 9:])
    assert_array_equal(MODEL.forecast(Y, 2, X=X), expected[:, :2])
    assert_array_equal(MODEL.fit(Y[4], X=X[4]).predict(3), expected[4])
    assert_array_equal(MODEL.forecast(Y, 3, X=X[4])[4], expected[4])
    assert_array_equal(MODEL.forecast([Y[0], Y[1, 1:]], 3, X=[X[0], X[1, 1:]])[0], expected[0])
    order = RANDOM.permutation(9).tolist() + [3]  # noqa: RUF005
    shuffled = MODEL.forecast(Y[:, order], 3, t=order, X=X[:, order], X_future=X[:, 9:])
    assert_array_equal(shuffled, expected)
    assert_array_equal(
        gf.GMC1N(window=7).forecast(Y, 3, X=X), MODEL.forecast(Y[:, 2:], 3, X=X[:, 2:])
    )


def test_too_few_future_rows():
    with pytest.raises(ValueError, match="2 more rows of future drivers"):
        gf.GM1N().forecast(Y[0, :6], 4, X=X[0, :8])


def test_drivers_are_neither_ignored_nor_assumed():
    with pytest.raises(ValueError, match="needs drivers"):
        gf.GM1N().forecast(Y)
    with pytest.raises(ValueError, match="takes no drivers"):
        gf.GM11().forecast(Y, X=X)


@pytest.mark.parametrize("model", [gf.GM1N(), MODEL], ids=repr)
def test_bad_drivers_fail_only_their_series(model):
    drivers = X.copy()
    drivers[1, :, 1] = 2 * drivers[1, :, 0]
    drivers[2, 0, 0] = drivers[3, -1, 1] = drivers[4, 3, 0] = drivers[5, 10, 0] = np.nan
    with pytest.warns(gf.ForecastWarning, match="collinear"):
        forecast, status = model.forecast(Y, 3, X=drivers, fallback=gf.Naive(), return_status=True)
    assert status[1:4].tolist() == ["collinear", "missing_driver", "missing_driver"]
    assert_array_equal(forecast[1:4, 0], Y[1:4, -1])
    assert_array_equal(forecast[6:], model.forecast(Y[6:], 3, X=X[6:], fallback=gf.Naive()))

    drivers[4, 3, 0], drivers[5, 10, 0] = (
        drivers[4, [2, 4], 0].mean(),
        drivers[5, [9, 11], 0].mean(),
    )
    assert_allclose(forecast[4:6], model.forecast(Y[4:6], 3, X=drivers[4:6], fallback=gf.Naive()))


def test_drivers_keep_their_times():
    y = np.append(Y[0], np.nan)
    assert_allclose(MODEL.forecast(y, 2, X=X[0]), MODEL.forecast(Y[0], 3, X=X[0])[1:])

    t = np.array([0, 3, 7, 8, 13, 15, 20, 22, 24, 28, 29, 33])
    even = np.arange(12) * 3
    drivers = np.column_stack([np.interp(even, t, column) for column in X[0].T])
    expected = MODEL.forecast(np.interp(even[:9], t[:9], Y[0]), 3, X=drivers)
    forecast = MODEL.forecast(Y[0], t=t[:9], at=t[9:], X=X[0])
    assert_allclose(forecast, np.interp(t[9:], even[9:], expected))


def test_a_hybrid_passes_the_drivers_to_its_base():
    base = MODEL.fit(Y, X=X)
    forecast = gf.Hybrid(MODEL, gf.Naive()).forecast(Y, 3, X=X)
    assert_allclose(forecast, base.predict(3) + base.residuals[:, -1:])


def tables():
    ids, months = [f"s{i:02}" for i in range(11)], pd.date_range("2020", periods=12, freq="MS")
    keys = {"unique_id": np.repeat(ids, 12), "ds": np.tile(months, 11)}
    whole = pd.DataFrame({**keys, "rain": X[..., 0].ravel(), "load": X[..., 1].ravel()})
    return whole[whole["ds"] < months[9]].assign(y=Y.ravel()), whole


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_tables_match_ids_by_value(convert):
    df, X_df = tables()
    df = convert(
        df.astype({"unique_id": "category"}).sample(frac=1, random_state=0).reset_index(drop=True)
    )
    X_df = convert(X_df.sample(frac=1, random_state=1).reset_index(drop=True))
    result, fit = gf.forecast(df, [MODEL, gf.Naive()], 3, X_df=X_df), gf.fit(df, MODEL)
    for table in result, fit.predict(3, X_df=X_df):
        assert_array_equal(table["GMC1N"], MODEL.forecast(Y, 3, X=X).ravel())
    assert_array_equal(fit.params["GMC1N-b-load"], MODEL.fit(Y, X=X).params["b"][:, 1])
    assert "categor" in str(pa.table(result).to_pandas()["unique_id"].dtype)


def test_a_table_of_future_drivers_that_falls_short():
    df, X_df = tables()
    with pytest.raises(ValueError, match="1 more rows of future drivers"):
        gf.forecast(df, MODEL, 4, X_df=X_df)
    with pytest.warns(gf.ForecastWarning, match="missing_driver .id 's10'"):
        gf.forecast(df, MODEL, 3, X_df=X_df[:-1])
    with pytest.raises(ValueError, match="different drivers"):
        gf.forecast(df, MODEL, 3, X_df=pd.concat([X_df, X_df[-1:].assign(rain=0.0)]))
