"""Calendars are inferred and continued as pandas would continue them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")

FREQUENCIES = "MS ME 2MS QS QE QS-FEB YS YE YE-JUN BMS BME BQE B D 10D W W-WED h 15min 250ms"


def forecast(dates, h=4, values=None, **options):
    values = np.arange(len(dates)) + 100.0 if values is None else values
    df = pd.DataFrame({"unique_id": "a", "ds": dates, "y": values})
    return gf.forecast(df, gf.Drift(), h, **options)


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("freq", FREQUENCIES.split())
def test_regular_dates_are_continued(freq, zone):
    dates = pd.date_range("2021-03-01", periods=22, freq=freq, tz=zone)
    gappy = np.r_[0:3, 4:7, 9:12]
    for rows, given in (np.arange(12), None), (np.arange(12), freq), (gappy, None), (gappy, freq):
        result = forecast(dates[rows], 10, rows + 100.0, freq=given)
        assert result["ds"].tolist() == dates[12:].tolist()
        assert result["ds"].dtype == dates.dtype
        assert_allclose(result["Drift"], np.arange(112, 122))


@pytest.mark.parametrize("freq", ["h", "D"])
@pytest.mark.parametrize("start", ["2021-03-27 20:00", "2021-10-30 20:00", "2021-10-26 09:00"])
def test_clock_changes(start, freq):
    dates = pd.date_range(start, periods=16, freq=freq, tz="Europe/Berlin")
    for known in 4, 10:
        result = forecast(dates[:known], 6)
        assert result["ds"].tolist() == dates[known : known + 6].tolist()
        assert_allclose(result["Drift"], 100 + np.arange(known, known + 6))


def test_a_skipped_time_of_day_comes_an_hour_late():
    dates = pd.date_range("2021-03-24 02:30", periods=4, tz="Europe/Berlin")
    assert forecast(dates, 2)["ds"].dt.strftime("%d %H:%M").tolist() == ["28 03:30", "29 02:30"]


@pytest.mark.parametrize("freq", [None, "1mo"])
def test_a_day_of_the_month_survives_february(freq):
    dates = pd.to_datetime(["2020-12-30 09:00", "2021-01-30 09:00", "2021-02-28 09:00"])
    assert forecast(dates, 2, freq=freq)["ds"].astype(str).tolist() == [
        "2021-03-30 09:00:00",
        "2021-04-30 09:00:00",
    ]


def test_freq_settles_a_working_week():
    week = pd.date_range("2024-01-01", periods=5)
    assert forecast(week, 1)["ds"][0] == pd.Timestamp("2024-01-06")
    assert forecast(week, 1, freq="B")["ds"][0] == pd.Timestamp("2024-01-08")


def test_each_series_has_its_own_calendar():
    frequencies = ["MS", "YE", "B", "h", "W", "MS"]
    dates = [pd.date_range("2019-01-01", periods=10, freq=freq) for freq in frequencies]
    parts = [pd.DataFrame({"unique_id": i, "ds": d[:8], "y": 1.0}) for i, d in enumerate(dates)]
    result = gf.forecast(pd.concat(parts), gf.Naive(), 2)
    assert result["ds"].tolist() == [day for d in dates for day in d[8:]]


IRREGULAR = pd.to_datetime(["2021-01-03", "2021-01-20", "2021-02-11", "2021-03-10"])


@pytest.mark.parametrize(
    ("freq", "expected"),
    [
        (None, ["2021-04-01", "2021-04-23"]),
        ("10D", ["2021-03-20", "2021-03-30"]),
        (pd.Timedelta(hours=36), ["2021-03-11 12:00", "2021-03-13"]),
        ("MS", ["2021-04-01", "2021-05-01"]),
        (pd.offsets.MonthEnd(), ["2021-03-31", "2021-04-30"]),
        ("QE", ["2021-03-31", "2021-06-30"]),
        ("W-MON", ["2021-03-15", "2021-03-22"]),
        ("1mo", ["2021-04-10", "2021-05-10"]),
    ],
)
def test_irregular_dates(freq, expected):
    result = forecast(IRREGULAR, 2, IRREGULAR.day_of_year, freq=freq)
    assert result["ds"].tolist() == list(map(pd.Timestamp, expected))
    day = (result["ds"] - pd.Timestamp("2020-12-31")) / pd.Timedelta(days=1)
    assert_allclose(result["Drift"], day)


@pytest.mark.parametrize(
    ("actual", "freq"), [("ME", "MS"), ("MS", "D"), ("D", "W"), ("QS", "MS"), ("W-WED", "W-MON")]
)
def test_a_freq_that_contradicts_the_calendar(actual, freq):
    with pytest.raises(ValueError, match=f"freq='{freq}' contradicts"):
        forecast(pd.date_range("2020-01-01", periods=8, freq=actual), freq=freq)


def test_one_series_that_contradicts_freq_does_not_stop_the_rest():
    weekly = pd.date_range("2021-01-03", periods=4, freq="W")
    dates = IRREGULAR.append([weekly, IRREGULAR])
    df = pd.DataFrame({"unique_id": np.repeat([1, 2, 3], 4), "ds": dates, "y": 1.0})
    with pytest.warns(gf.ForecastWarning, match=r"wrong_freq \(id 2\)"):
        result = gf.forecast(df, gf.Naive(), 1, freq="30D")
    assert result["Naive"].isna().tolist() == [False, True, False]


def test_the_ends_of_the_nanosecond_range():
    dates = pd.DatetimeIndex(["1700-01-05 00:00", "1850-03-02 07:00", "2000-01-01 00:00"]).as_unit(
        "ns"
    )
    assert forecast(dates, 1)["ds"][0].year == 2149
    with pytest.warns(gf.ForecastWarning, match="too_far"):
        assert forecast(dates, 2)["ds"].isna().tolist() == [False, True]


@pytest.mark.parametrize(("actual", "freq"), [("D", "MS"), ("W", "W-MON"), ("B", "7D")])
def test_a_gap_does_not_hide_a_contradiction(actual, freq):
    with pytest.raises(ValueError, match="contradicts"):
        forecast(pd.date_range("2021-01-04", periods=30, freq=actual).delete(4), freq=freq)


def test_a_reading_whose_hour_was_skipped_keeps_the_calendar():
    days = pd.date_range("2018-11-01", periods=8)
    dates = days.tz_localize("America/Sao_Paulo", nonexistent="shift_forward")
    assert forecast(dates[:6], 2)["ds"].tolist() == dates[6:].tolist()


@pytest.mark.parametrize("start", ["2021-03-20", "2021-03-25"])
def test_24_hours_are_not_a_day_in_a_time_zone(start):
    dates = pd.date_range(start, periods=12, freq="24h", tz="Europe/Berlin")
    assert forecast(dates[:6], 6, freq="24h")["ds"].tolist() == dates[6:].tolist()
