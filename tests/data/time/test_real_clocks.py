"""Jitter, strays, absent rows, closed times and changes of the clocks leave a calendar standing."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf
from greyfast.data.readings import Readings

pytestmark = pytest.mark.usefixtures("engine")

WEEK = np.array([100, 100, 100, 100, 150, 300, 20.0])
DAYS = pd.date_range("2024-01-01", periods=147)  # from a Monday
PAST, NEXT = DAYS[:140], DAYS[140:]
HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)


def table(times, values):
    return pd.DataFrame({"unique_id": "a", "ds": times, "y": values})


def forecast(times, values, h=7, model=None, **options):
    result = gf.forecast(table(times, values), model, h, **options)
    return pd.DatetimeIndex(result["ds"]), result.iloc[:, 2].to_numpy()


def timeline(times):
    return Readings.of(np.zeros((1, len(times))), times, None, None, None).arrange().timeline


def weekly(days):
    return WEEK[days.day_of_week]


def wave(phase):
    return 10 + 5 * np.sin(2 * np.pi * np.asarray(phase, float))


def shifted(times, by):
    return times + pd.to_timedelta(np.rint(np.asarray(by, float)), unit="ms")


def assert_the_week(times, values, rtol=0.1, **options):
    ds, y = forecast(times, values, **options)
    assert ds.tolist() == NEXT.tolist()
    assert_allclose(y, WEEK, rtol=rtol, atol=100 * rtol)


# Jitter


@pytest.mark.parametrize("which", [0, 70, 139])
@pytest.mark.parametrize("seconds", [1, -1, 3000, 9 * 3600])
def test_one_time_is_off(which, seconds):
    times = shifted(PAST, 1000 * seconds * (np.arange(140) == which))
    ds, y = forecast(times, weekly(PAST))
    assert ds.tolist() == NEXT.tolist()
    assert_array_equal(y, forecast(PAST, weekly(PAST))[1])
    assert_allclose(y, WEEK, atol=10)


STEPS = {
    "250ms": 0.25,
    "7min": 420,
    "15min": 900,
    "h": 3600,
    "6h": 21_600,
    "D": 86_400,
    "B": 86_400,
    "W": 7 * 86_400,
    "12D": 12 * 86_400,
    "MS": 28 * 86_400,
    "ME": 28 * 86_400,
    "QS": 90 * 86_400,
    "YE": 365 * 86_400,
}


@pytest.mark.parametrize("freq", STEPS)
@given(
    st.integers(16, 120),
    st.floats(0, 0.1),
    st.sampled_from([None, "Australia/Sydney"]),
    st.sampled_from(["ms", "us", "ns"]),
    st.integers(0, 2**32),
)
def test_jitter_of_a_tenth_changes_neither_calendar_nor_season(freq, n, size, zone, unit, seed):
    exact = pd.date_range("1995-05-01", periods=n, freq=freq, tz=zone, unit=unit)
    random, step = np.random.default_rng(seed), 1000 * STEPS[freq]
    jittered = shifted(exact, random.uniform(-size, size, n) * step).as_unit(unit)
    assert_array_equal(timeline(jittered).cycles(), timeline(exact).cycles())
    cycle = min(filter(None, timeline(exact).cycles()[0]), default=1)
    y = wave(np.arange(n) / cycle) + random.normal(0, 0.1, n)
    (due, expected), (ds, found) = forecast(exact, y), forecast(jittered, y)
    assert_array_equal(found, expected)
    assert abs(ds - due).max() <= pd.Timedelta(milliseconds=0.05 * step)


@pytest.mark.parametrize("seconds", [(0, 4), (5, 40), (-300, 300)])
def test_a_logger_that_is_some_seconds_off(seconds):
    hours = pd.date_range("2022-01-01", periods=360, freq="h")
    late = 1000 * np.random.default_rng(0).integers(*seconds, 336)
    ds, y = forecast(shifted(hours[:336], late), wave(hours.hour[:336] / 24), 24)
    assert ds.tolist() == hours[336:].tolist()
    assert_allclose(y, wave(hours.hour[336:] / 24), atol=0.6)


@pytest.mark.parametrize("drift", [np.arange(336), -1 * (np.arange(336) % 3 == 1)])
def test_workbook_times_that_drift_by_a_millisecond(drift):
    hours = pd.date_range("2022-01-01", periods=360, freq="h")
    y = wave(hours.hour[:336] / 24)
    ds, found = forecast(shifted(hours[:336], drift), y, 24)
    assert ds.tolist() == hours[336:].tolist()
    assert_array_equal(found, forecast(hours[:336], y, 24)[1])


@pytest.mark.parametrize("as_dates", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_monthly_surveys_near_the_15th(seed, as_dates):
    months = pd.date_range("2019-01-01", periods=60, freq="MS") + 14 * DAY
    days = months[:48] + DAY * np.random.default_rng(seed).integers(-3, 4, 48)
    y = wave(months.month[:48] / 12)
    ds, found = forecast(days.date if as_dates else days, y, 12)
    assert ds.tolist() == months[48:].tolist()
    assert_array_equal(found, forecast(months[:48], y, 12)[1])


def test_readings_keep_their_true_times():
    days = np.arange(20) * 10 + np.random.default_rng(0).integers(-1, 2, 20)
    dates = PAST[0] + pd.to_timedelta(days, "D")
    fit = gf.fit(table(dates, days), gf.Drift())
    assert fit.fitted["ds"].tolist() == dates.tolist()
    result = fit.predict(2)
    assert ((result["ds"] - pd.Timestamp("2024-01-01")) / DAY).tolist() == [200, 210]
    assert_allclose(result["Drift"], [200, 210])
    assert_allclose(gf.Hyperbolic().fit(days / (5 + 0.1 * (days + 2)), t=dates).limit, 10)


def test_a_few_jittered_series_among_many_are_as_if_alone():
    t = np.tile(np.arange(12.0), (40, 1))
    t[7] += np.random.default_rng(0).uniform(-0.1, 0.1, 12)
    y, t = np.exp(t / 9), (t * 3600).astype("m8[s]")
    for gaps in y, np.where(np.arange(12) == 3, np.nan, y):
        batch = gf.GM11().forecast(gaps, 3, t=t, level=80)
        for i in 0, 7:
            assert_array_equal(
                np.array(batch)[:, i], gf.GM11().forecast(gaps[i], 3, t=t[i], level=80)
            )


def test_freq_is_not_contradicted_by_times_that_are_only_near_a_calendar():
    days = pd.date_range("2020-01-01", periods=24, freq="MS") + DAY * (13 + np.arange(24) % 3)
    ds, _ = forecast(days, 1.0, 2, gf.Naive(), freq="MS")
    assert ds.tolist() == [pd.Timestamp("2022-01-01"), pd.Timestamp("2022-02-01")]


# Changes of the clocks


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Europe/London", "America/New_York"])
@pytest.mark.parametrize("freq", ["D", "B", "W", "MS", "ME"])
def test_local_midnights_stored_as_utc(freq, zone):
    n = 53 if freq[0] == "M" else 130 if freq == "W" else 120
    local = pd.date_range("2023-01-02", periods=n + 4, freq=freq, tz=zone)
    y = wave(local.month[:n] / 12) + WEEK[local.day_of_week[:n]] * (freq in "DB")
    ds, found = forecast(local[:n].tz_convert("UTC"), y, 4)
    assert ds.tolist() == local[n:].tolist()
    assert_array_equal(found, forecast(local[:n], y, 4)[1])


@pytest.mark.parametrize("freq", ["h", "30min"])
@pytest.mark.parametrize("change", ["2024-03-31", "2024-10-27"])
@pytest.mark.parametrize("days_after", [-0.5, 1, 6])
def test_the_cycle_of_a_day_follows_the_wall_clock(days_after, change, freq):
    end = pd.Timestamp(change, tz="Europe/Berlin") + days_after * DAY
    times = pd.date_range(end - 21 * DAY, end + DAY, freq=freq)
    h = DAY // (times[1] - times[0])
    y = wave((times.hour + times.minute / 60) / 24)
    result = gf.forecast(table(times[:-h], y[:-h]), h=h, level=80)
    assert result["ds"].tolist() == times[-h:].tolist()
    errors = np.abs(result["AutoGrey"] - y[-h:])
    assert errors.mean() < 0.25  # an hour off, it would be 0.83
    assert np.isfinite(result.iloc[:, 2:].to_numpy()).all()


def test_readings_on_the_wall_clock_every_six_hours():
    times = pd.date_range("2024-03-10", periods=120, freq="6h").tz_localize("Europe/Berlin")
    assert forecast(times[:110], 1.0, 10)[0].tolist() == times[110:].tolist()


def test_a_logger_that_was_restarted_at_another_time():
    ds, y = forecast(PAST + HOUR * np.repeat([0, 9], [80, 60]), weekly(PAST))
    assert ds.tolist() == (NEXT + 9 * HOUR).tolist()
    assert_allclose(y, WEEK, atol=10)


# Strays and absent rows


@pytest.mark.parametrize("stray", ["1970-01-01", "1899-12-30", "2022-03-04 05:06", "2099-12-31"])
def test_a_stray_date_is_left_out_and_reported(stray):
    df = table(PAST.insert(50, pd.Timestamp(stray)), np.insert(weekly(PAST), 50, 77))
    with pytest.warns(gf.ForecastWarning, match=r"1 series \(id 'a'\): a date lies far"):
        fit = gf.fit(df)
    pd.testing.assert_frame_equal(fit.predict(7), gf.forecast(table(PAST, weekly(PAST)), h=7))
    assert np.isnan(fit.fitted["AutoGrey"][50])
    assert np.isfinite(fit.fitted["AutoGrey"][51])


@pytest.mark.parametrize("extra", ["2024-01-01 05:00", "2024-02-07 13:27", "2024-05-18 20:00"])
def test_an_extra_reading_between_two_days(extra):
    times, y = PAST.insert(0, pd.Timestamp(extra)), np.insert(weekly(PAST), 0, 110)
    assert_the_week(times, y)
    assert np.isfinite(gf.forecast(table(times, y), level=80).iloc[:, 2:].to_numpy()).all()


def test_the_latest_reading_counts_though_it_is_an_extra():
    ds, y = forecast(PAST.append(PAST[-1:] + 5 * HOUR), np.r_[np.ones(140), 9], 1, gf.Naive())
    assert (ds[0], y[0]) == (NEXT[0], 9)


@pytest.mark.filterwarnings("ignore:.*many periods have no row")
@pytest.mark.parametrize("seed", range(6))
def test_most_rows_absent(seed):
    random = np.random.default_rng(seed)
    kept = np.r_[random.random(139) < 0.4, True]
    times = shifted(PAST, random.integers(0, 5000, 140) * (seed % 2))[kept]
    assert forecast(times, weekly(PAST)[kept])[0].tolist() == NEXT.tolist()
    assert timeline(times).cycles().tolist() == [[0, 7, 365.25]]


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
@pytest.mark.parametrize(("grain", "start"), [(DAY, 0), (DAY, 9), (HOUR, 0.5), (HOUR / 60, 0)])
def test_irregular_times_are_rounded_as_the_readings_are(grain, start, zone):
    counts = np.array([0, 7, 26, 31, 55, 58, 81, 95])
    first = pd.Timestamp("2023-12-20") + start * HOUR
    ds, y = forecast(pd.DatetimeIndex(first + grain * counts, tz=zone), counts, 3, gf.Drift())
    assert ds.tolist() == [(first + grain * k).tz_localize(zone) for k in (109, 122, 136)]
    assert_allclose(y, [109, 122, 136])


# Closed times

HOURS = pd.date_range("2024-03-04", periods=24 * 42, freq="h")
OPEN = (HOURS.hour >= 9) & (HOURS.hour < 18)
WORKING, SATURDAY = HOURS.day_of_week < 5, HOURS.day_of_week == 5
CLOSED = {
    "Sundays": (DAYS[DAYS.day_of_week < 6], (0, 6, 313.07)),
    "Mondays": (DAYS[DAYS.day_of_week > 0], (0, 6, 313.07)),
    "weekends": (DAYS[DAYS.day_of_week < 5], (0, 5, 260.89)),
    "Fridays and Saturdays": (DAYS[~DAYS.day_of_week.isin([4, 5])], (0, 5, 260.89)),
    "all but Mondays and Thursdays": (DAYS[DAYS.day_of_week.isin([0, 3])], (0, 2, 104.36)),
    "nights": (HOURS[OPEN], (9, 63, 3287.25)),
    "nights and weekends": (HOURS[OPEN & WORKING], (9, 45, 2348.04)),
    "lunch": (HOURS[OPEN & (HOURS.hour != 12)], (8, 56, 2922)),
    "Saturday afternoons": (
        HOURS[OPEN & (WORKING | SATURDAY & (HOURS.hour < 13))],
        (0, 49, 2556.75),
    ),
    "all but 8:00 and 17:00": (HOURS[HOURS.hour.isin([8, 17])], (2, 14, 730.5)),
}


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
@pytest.mark.parametrize("closed", CLOSED)
def test_closed_times_are_learnt(closed, zone):
    times, cycles = CLOSED[closed]
    times, h = times.tz_localize(zone), cycles[1]
    steps = np.arange(len(times))
    assert_allclose(timeline(times[:-h]).cycles(), [cycles], atol=0.005)
    for kept in steps[:-h], np.delete(steps[:-h], [4, 17]):
        jittered = shifted(times[kept], kept % 3 * 1000)
        ds, y = forecast(jittered, kept + 100.0, h, gf.Drift())
        assert ds.tolist() == times[-h:].tolist()
        assert_allclose(y, steps[-h:] + 100, atol=0.01)
    at = gf.Drift().forecast(steps[:-h], t=times[:-h], at=times[-h:])
    assert_allclose(at, steps[-h:])


def test_a_shop_that_is_shut_on_sundays_keeps_its_week():
    days = PAST[(PAST.day_of_week < 6) | (PAST == "2024-03-10")]  # and it opened on one
    ds, y = forecast(days, weekly(days), 6)
    assert ds.tolist() == NEXT[:6].tolist()
    assert_allclose(y, WEEK[:6], atol=10)


def test_freq_asks_for_closed_times_too():
    days = PAST[PAST.day_of_week < 6]
    assert forecast(days, 1.0, 2, gf.Naive(), freq="D")[0].tolist() == DAYS[139:141].tolist()


@pytest.mark.parametrize(
    ("freq", "cycles"),
    [
        ("h", (24, 168, 8766)),
        ("D", (0, 7, 365.25)),
        ("W", (0, 0, 365.25 / 7)),
        ("12D", (0, 0, 365.25 / 12)),
        ("MS", (0, 0, 12)),
        ("BQE", (0, 0, 4)),
        ("YS", (0, 0, 0)),
    ],
)
def test_the_steps_in_a_day_a_week_and_a_year(freq, cycles):
    assert_allclose(timeline(pd.date_range("2020", periods=9, freq=freq)).cycles(), [cycles], 1e-15)


def test_the_cycles_of_irregular_dates_and_of_numbers():
    days = np.array([0, 3, 20, 24, 50, 100])
    assert_allclose(timeline(PAST[days]).cycles(), [[0, 0, 365.25 / 20]])
    assert not timeline(days).cycles().any()
    assert not timeline(days.astype("m8[h]")).cycles().any()


# What the times bring with them


def test_iso_weeks():
    weeks = ["2020-W51", "2020-W52", "2020-W53", "2021-W01"]
    assert_allclose(
        gf.Drift().forecast([1, 2, 3, 4], t=weeks, at=["2021W03", "2021-01-25"]), [6, 7]
    )


def test_series_in_two_zones_are_refused():
    y = [pd.Series(1.0, DAYS.tz_localize(zone)) for zone in ("Asia/Tokyo", "Europe/Berlin")]
    with pytest.raises(ValueError, match=r"different time zones \(Asia/Tokyo, Europe/Berlin\)"):
        gf.Naive().forecast(y)
    for spell in list, pl.Series:
        with pytest.raises(ValueError, match="different time zones"):
            gf.Naive().forecast(np.ones((2, 147)), t=[spell(each.index) for each in y])
    for order in 1, -1:
        with pytest.raises(ValueError, match="time zone"):
            gf.Naive().forecast([y[0], pd.Series(1.0, DAYS)][::order])


@pytest.mark.parametrize("undated", [pd.Series([1.0, 2]), [1.0, 2]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_list_in_which_one_series_has_no_dates_is_refused(undated, order):
    with pytest.raises(ValueError, match=r"is indexed by times, but series \d is not"):
        gf.Naive().forecast([pd.Series(1.0, DAYS), undated][::order])


@pytest.mark.parametrize("times", [DAYS[:5], range(2020, 2025)])
def test_a_series_indexed_by_id_and_time_is_refused(times):
    y = pd.Series(1.0, pd.MultiIndex.from_product([["a", "b"], times]))
    for call in gf.Naive().forecast, gf.Naive().fit:
        with pytest.raises(ValueError, match=r"gf\.forecast"):
            call(y)


@pytest.mark.parametrize("period", ["M", "Q", "Q-NOV", "Y", "Y-JUN", "W", "W-WED", "D", "h"])
@pytest.mark.parametrize("n", [1, 5])
def test_periods_step_by_their_own_frequency(period, n):
    periods = pd.period_range("2024-05-15", periods=n + 3, freq=period)
    for freq in None, period, periods.freq:
        result = gf.forecast(table(periods[:n], 1.0), gf.Naive(), 3, freq=freq)
        assert result["ds"].tolist() == periods[n:].tolist()


def test_irregular_periods():
    days = pd.period_range("2024-01-01", periods=60, freq="D")
    kept = np.array([0, 7, 26, 31, 55])
    result = gf.forecast(table(days[kept], kept), gf.Drift(), 2)
    assert result["ds"].tolist() == days[56:58].tolist()
    assert_allclose(result["Drift"], [56, 57])
    assert_allclose(gf.Drift().forecast(pd.Series(kept, days[kept]), 2), [56, 57])
    result = gf.forecast(table(days[kept], kept), gf.Drift(), 1, freq="M")
    assert (result["ds"][0], result["Drift"][0]) == (days[59], pytest.approx(59))


def test_an_index_of_business_days_says_so():
    week = pd.Series([1.0, 2, 3, 4, 5], pd.bdate_range("2024-01-01", periods=5))
    assert_allclose(gf.Drift().forecast(week, at=["2024-01-08", "2024-01-09"]), [6, 7])


def test_a_new_item_in_a_monthly_table_asks_for_freq():
    months = pd.date_range("2024-01-01", periods=8, freq="MS")
    df = pd.concat([table(months[:6], 1.0), table(months[5:6], 1.0).assign(unique_id="new")])
    with pytest.warns(gf.ForecastWarning, match=r"id 'new'.*freq="):
        gf.forecast(df, gf.Naive(), 2)
    assert gf.forecast(df, gf.Naive(), 2, freq="MS")["ds"].tolist() == months[6:].tolist() * 2
    assert len(gf.forecast(df, gf.Naive(), at=months[6:])) == 4
