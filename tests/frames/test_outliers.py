"""`gf.outliers` lists what the default passes over, and nothing else."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")

T = np.arange(48)
MONTHS = pd.date_range("2022-01-01", periods=48, freq="MS")


def table(ds=MONTHS, **series):
    parts = (pd.DataFrame({"unique_id": name, "ds": ds, "y": y}) for name, y in series.items())
    return pd.concat(parts, ignore_index=True)


def noise(seed):
    return np.random.default_rng(seed).normal(size=48)


@pytest.mark.parametrize("library", [lambda df: df, pl.from_pandas, pa.table])
def test_each_finding_has_its_kind_and_the_value_expected(library):
    df = table(
        seasonal=np.where(T == 39, 900, 100 + 40 * np.sin(T * np.pi / 6) + noise(0)),
        moved=T + 50 * (T >= 30) + 0.2 * noise(1),
        last=np.where(T == 47, 2, 20 + 0.2 * noise(2)),
        clean=100 + noise(3).cumsum(),
        gappy=np.select([T % 5 == 1, T == 20], [np.nan, -9999], 12 + 0.1 * noise(4)),
    )
    given = library(df.sample(frac=1, random_state=0).reset_index(drop=True))
    found = gf.outliers(given)
    assert type(found) is type(given)
    found = pa.table(found).to_pandas()
    assert list(found) == ["unique_id", "ds", "y", "expected", "kind"]
    assert found["unique_id"].tolist() == ["gappy", "last", "moved", "seasonal"]
    assert found["ds"].tolist() == MONTHS[[20, 47, 30, 39]].tolist()
    assert found["kind"].tolist() == ["outlier", "doubtful", "step", "outlier"]
    assert_allclose(found["y"], [-9999, 2, 80, 900], 0.01)
    assert_allclose(found["expected"], [12, 20, 30, 140], 0.03)


def test_every_irregular_reading_is_screened():
    days = np.cumsum(np.random.default_rng(0).integers(1, 30, 48))
    course = 500 * (1 - np.exp(-(days + 50) / 300))
    series = {f"{i:02}": np.where(i == T, course / 10, course + 0.3 * noise(i)) for i in T[1:-1]}
    found = gf.outliers(table(np.datetime64("2020-01-01") + days, **series))
    assert found["y"].tolist() == (course[1:-1] / 10).tolist()
    assert_allclose(found["expected"], course[1:-1], 0.02)


def test_peaks_and_lumps_are_not_odd():
    random, peaks = np.random.default_rng(0), 100 + noise(0) + 300 * (T % 12 == 11)
    lumps = (random.random(48) < 0.2) * random.geometric(0.1, 48)
    offers = 50 + noise(1) + 80 * np.isin(T, [5, 16, 23, 37, 44])
    assert gf.outliers(table(peaks=peaks, lumps=lumps, offers=offers, one=1.0 * (T == 9))).empty
    assert gf.outliers(table(T[:26], peaks=peaks[:26]), season_length=12).empty
    assert gf.outliers(table(T[:26], peaks=peaks[:26]))["ds"].tolist() == [11, 23]


@pytest.mark.parametrize(("duplicates", "listed"), [("first", [900]), ("last", []), ("mean", [20])])
def test_one_row_is_listed_for_a_time(duplicates, listed):
    df = table(a=np.where(T == 9, 900, 20 + noise(0)))
    df = pd.concat([df, df[9:10].assign(y=20.0), df[9:10].assign(y=20.0)])
    found = gf.outliers(df, duplicates=duplicates)["y"].tolist()
    assert found == listed


def test_a_series_that_cannot_be_screened_is_named():
    df = table(a=np.where(T == 3, np.inf, 1.0), b=np.where(T == 9, 50, 1 + 0.01 * noise(0)))
    with pytest.warns(gf.ForecastWarning, match=r"infinite \(id 'a'\)"):
        found, status = gf.outliers(df, return_status=True)
    assert (found["y"].tolist(), status["AutoGrey"].tolist()) == ([50], ["infinite", "ok"])
    assert gf.outliers(df[:0]).empty


def test_a_column_with_a_results_name_is_refused():
    with pytest.raises(ValueError, match="two columns would be named 'kind'"):
        gf.outliers(table(a=T).rename(columns={"unique_id": "kind"}), id_col="kind")
