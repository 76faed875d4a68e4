"""Order, duplicates, gaps and uneven times, on arrays."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import SETTLEMENT

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")

DAYS = np.array([0, 7, 19, 26, 41, 50, 66, 71, 83, 99, 104, 117, 132])


@given(st.permutations(range(13)), st.sampled_from([0, -60.5]))
def test_rows_come_in_any_order(order, shift):
    fit, shuffled = (gf.GM11().fit(SETTLEMENT[o], t=DAYS[o] + shift) for o in (slice(None), order))
    assert_array_equal(shuffled.predict(2), fit.predict(2))
    assert_array_equal(shuffled.fitted, fit.fitted[order])


@pytest.mark.parametrize("model", [gf.GM11, gf.AutoGrey])
def test_uneven_times_too_small_to_have_a_reciprocal(model):
    times = DAYS + np.sqrt(np.arange(13))
    tiny, plain = (model().fit(SETTLEMENT, t=times * unit).predict(2) for unit in (1e-311, 1))
    assert_allclose(tiny, plain, rtol=1e-6)


@pytest.mark.parametrize(("duplicates", "last"), [("first", 9), ("last", 3), ("mean", 6)])
@pytest.mark.parametrize("length", [3, 40])
def test_conflicting_readings(duplicates, last, length):
    t, y = [length, length, *range(length), length, length], [np.nan, 9, *range(length), 3, np.nan]
    assert gf.Naive().forecast(y, 1, t=t, duplicates=duplicates).tolist() == [last]


def test_identical_rows_collapse():
    fit = gf.Drift().fit([1, 2, 2, np.nan, 3], t=[1, 2, 2, 2, 3])
    assert_array_equal(fit.predict(1), [4])
    assert_array_equal(fit.fitted, [np.nan, 2, 2, 2, 3])


@pytest.mark.parametrize("step", [1, 10, 1 / 12])
def test_an_absent_row_is_a_missing_reading(step):
    gappy, kept = SETTLEMENT.copy(), np.r_[0:4, 6:9, 10:13]
    gappy[[4, 5, 9]] = np.nan
    forecast = gf.GM11().forecast(SETTLEMENT[kept], 3, t=2000 + step * kept)
    assert_array_equal(forecast, gf.GM11().forecast(gappy, 3))


def test_an_enormous_gap_is_not_filled():
    t = np.array([0, 1, 2, 3, 10**15])
    assert_allclose(gf.Drift().forecast(t, 1, t=t), [1.25e15])


def test_irregular_times_step_by_freq_or_the_mean_interval():
    assert_allclose(gf.Drift().forecast(DAYS, 2, t=DAYS), [143, 154])
    assert_allclose(gf.Drift().forecast(DAYS, 2, t=DAYS, freq=5), [137, 142])


def test_padding_and_missing_times():
    y, t = [[1, 2, np.nan], [1, 2, 3], [np.nan] * 3], [[0, 1, np.nan], [0, np.nan, 2], [np.nan] * 3]
    with pytest.warns(gf.ForecastWarning, match="has no time"):
        fit = gf.Drift().fit(y, t=t)
    assert fit.status.tolist() == ["ok", "missing_time", "too_short"]
    assert fit.predict(1)[0] == 3
    assert_array_equal(fit.fitted[0], [np.nan, 2, np.nan])


def test_at_may_differ_between_series():
    forecast = gf.Drift().forecast([[1, 2], [2, 4]], t=[[0, 1], [10, 12]], at=[[3, 2.5], [13, 20]])
    assert_allclose(forecast, [[4, 3.5], [5, 12]])


START = datetime(2007, 12, 5)
SPELLINGS = {
    "datetime64[D]": lambda days: np.datetime64("2007-12-05") + days,
    "pandas": lambda days: pd.Timestamp(START) + pd.to_timedelta(days, unit="D"),
    "pandas, zoned": lambda days: (pd.Timestamp(START) + pd.to_timedelta(days, "D")).tz_localize(
        "UTC"
    ),
    "date": lambda days: [date(2007, 12, 5) + timedelta(int(d)) for d in days],
    "zoned": lambda days: [
        START.replace(tzinfo=ZoneInfo("Asia/Shanghai")) + timedelta(int(d)) for d in days
    ],
    "text": lambda days: [str(np.datetime64("2007-12-05") + d) for d in days],
    "timedelta": lambda days: days.astype("m8[D]"),
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
@pytest.mark.parametrize("model", [gf.GM11(), gf.NonEquidistantGM11("weighted")], ids=repr)
def test_dates_count_as_days(model, spell):
    expected, fit = model.fit(SETTLEMENT, t=DAYS), model.fit(SETTLEMENT, t=spell(DAYS))
    later = np.array([140, 171])
    assert fit.params == pytest.approx(expected.params, rel=1e-12)
    assert_allclose(fit.predict(2), expected.predict(2), rtol=1e-12)
    assert_allclose(fit.predict(at=spell(later)), expected.predict(at=later), rtol=1e-12)


def test_months_are_even_steps():
    months = np.arange("2020-01", "2021-02", dtype="M8[M]")
    fit = gf.GM11().fit(SETTLEMENT, t=months)
    assert_array_equal(fit.predict(2), gf.GM11().forecast(SETTLEMENT, 2))
    assert_allclose(gf.Drift().forecast(range(13), t=months, at=["2021-02-15"]), [13.5])


def test_a_pandas_series_brings_its_dates():
    series = pd.Series(SETTLEMENT, SPELLINGS["pandas"](DAYS))
    assert_allclose(gf.GM11().forecast(series, 2), gf.GM11().forecast(SETTLEMENT, 2, t=DAYS))


@pytest.mark.parametrize("spelling", ["pandas", "pandas, zoned", "date", "timedelta"])
def test_a_list_of_pandas_series_bring_their_times(spelling):
    series = pd.Series(SETTLEMENT, SPELLINGS[spelling](DAYS))[::-1]
    expected = gf.GM11().forecast(SETTLEMENT, 2, t=DAYS)
    assert_allclose(gf.GM11().forecast([series, series[:-1]], 2)[0], expected)


def test_periods_and_durations():
    months = pd.period_range("2020-01", periods=5, freq="M")[[0, 1, 2, 4]]
    assert_allclose(gf.Drift().forecast(pd.Series([1, 2, 3, 5], months), 1), [6])
    hours = np.array([0, 5, 7, 16], "m8[h]")
    assert_allclose(gf.Drift().forecast([0, 5, 7, 16], 1, t=hours, freq="1D"), [40])


@pytest.mark.parametrize("convert", [pl.Series, pa.array, lambda t: [x.isoformat() for x in t]])
def test_no_spelling_loses_its_time_zone(convert):
    days = pd.date_range("2021", periods=10, tz="Asia/Tokyo")
    assert_allclose(gf.Drift().forecast(range(1, 5), t=days[:4], at=convert(days[9:])), [10])
    assert_allclose(gf.Drift().forecast(range(1, 5), t=convert(days[:4]), at=["2021-01-10"]), [10])


def test_times_whose_span_overflows_fail_that_series_alone():
    with pytest.warns(gf.ForecastWarning):
        forecast = gf.Drift().forecast([[1, 2], [1, 2]], 1, t=[[-1e308, 1e308], [0, 1]])
    assert np.isnan(forecast[0, 0])
    assert forecast[1, 0] == 3
