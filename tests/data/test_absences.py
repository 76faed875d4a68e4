"""Tables that leave out the periods in which nothing happened."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import greyfast as gf
from greyfast.report import Report

pytestmark = pytest.mark.usefixtures("engine")


def sales(times, share=0.37, seed=0, name="a"):
    """Every period's sales, of which the first and the last are not 0."""
    random = np.random.default_rng(seed)
    sold = np.r_[True, random.random(len(times) - 2) < share, True]
    return pd.DataFrame(
        {"unique_id": name, "ds": times, "y": sold * random.integers(2, 9, sold.size)}
    )


def recorded(df):
    return df[df["y"] > 0].sample(frac=1, random_state=0)


DAYS = pd.date_range("2022-01-01", periods=120)


@pytest.mark.parametrize("share", [0.7, 0.37, 0.08])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
@pytest.mark.parametrize("freq", ["h", "D", "W", "MS", "QE"])
def test_absent_rows_are_as_rows_of_zero(freq, zone, share):
    times = pd.date_range("1990-03-22", periods=120, freq=freq, tz=zone)
    df = pd.concat([sales(times[i:], share, i, i) for i in range(3)])
    for given in None, freq:
        result = gf.forecast(recorded(df), level=80, absent="zero", freq=given)
        assert_frame_equal(result, gf.forecast(df, level=80))


@pytest.mark.filterwarnings("ignore:Drift")
def test_every_entry_point_takes_it(tmp_path):
    df, model = sales(DAYS), gf.AutoGrey(1)
    rows = recorded(df)
    expected = gf.forecast(df, model)
    assert_frame_equal(gf.cross_validate(rows, model, absent="zero"), gf.cross_validate(df, model))
    assert_frame_equal(gf.compare(rows, absent="zero").overall, gf.compare(df).overall)
    assert_frame_equal(Report(rows, model, absent="zero").forecast.iloc[:, :3], expected)
    gf.fit(rows, model, absent="zero").save(tmp_path / "fit.npz")
    assert_frame_equal(gf.load(tmp_path / "fit.npz").predict(), expected)

    for t in rows["ds"], rows.index, rows.index / 4:
        fit = model.fit(rows["y"], t=t, absent="zero", freq=0.25 if t.dtype == float else None)
        assert_array_equal(fit.predict(), expected["AutoGrey"])
        assert_array_equal(fit.fitted, model.fit(df["y"]).fitted[rows.index])


def test_freq_settles_the_period_of_a_few_sales():
    df = pd.DataFrame({"unique_id": "a", "ds": DAYS[[0, 14, 28]], "y": 7.0})
    assert gf.forecast(df, gf.Naive(), 1, absent="zero")["ds"][0] == DAYS[35]
    assert gf.forecast(df, gf.Naive(), 1, absent="zero", freq="D")["ds"][0] == DAYS[29]


@pytest.mark.parametrize(("open_days", "freq"), [(6, None), (5, None), (5, "B")])
def test_closed_days_get_no_zeros(open_days, freq):
    df = sales(DAYS[DAYS.day_of_week < open_days], 0.8)
    assert_frame_equal(gf.forecast(recorded(df), absent="zero", freq=freq), gf.forecast(df))


def test_a_missing_reading_stays_missing():
    fit = gf.Naive().fit([4, np.nan, 8, 2, 1], t=[0, 1, 2, 3, 5], absent="zero")
    assert_array_equal(fit.fitted, [np.nan, 4, 6, 8, 0])


def test_rows_on_no_calendar_fail():
    times = DAYS[0] + pd.to_timedelta(np.random.default_rng(0).uniform(0, 20, 30), "D")
    df = pd.concat([sales(DAYS), sales(times, 1, name="till")])
    with pytest.warns(gf.ForecastWarning, match=r"no_calendar \(id 'till'\).*add up"):
        result = gf.forecast(recorded(df), h=1, absent="zero", freq="D")
    assert result["AutoGrey"].isna().tolist() == [False, True]


def test_bad_options_and_limits():
    with pytest.raises(ValueError, match="absent must be one of None, 'zero'"):
        gf.forecast(sales(DAYS), absent=0)
    with pytest.raises(ValueError, match="absent needs the times"):
        gf.Naive().forecast([1, 2], absent="zero")
    with pytest.raises(ValueError, match=r'absent="zero".*past the limit'):
        gf.Naive().forecast([1, 2, 3], t=[0, 1, 10**9], absent="zero")


@pytest.mark.parametrize("share", [0.6, 0.37, 0.1])
@pytest.mark.parametrize("call", [gf.forecast, gf.fit, gf.cross_validate, Report])
def test_without_it_the_one_warning_names_it(call, share):
    df = pd.concat([recorded(sales(DAYS, share)), sales(DAYS, name="whole")])
    with pytest.warns(gf.ForecastWarning) as caught:
        call(df, gf.Naive())
    (warning,) = caught
    assert str(warning.message).startswith("1 series (id 'a'): many periods have no row")
    assert 'absent="zero"' in str(warning.message)


@pytest.mark.parametrize(
    "values",
    [
        lambda k: 20 + np.sin(k / 9) + 0.3 * np.cos(k * k),  # a sensor
        lambda k: 1 + k,  # a counter
        lambda k: k % 5,  # sales, with their zeros
    ],
)
def test_other_gappy_series_get_no_warning(values):
    kept = recorded(sales(DAYS)).index.to_numpy()
    assert np.isfinite(gf.Naive().forecast(values(kept), t=DAYS[kept])).all()
