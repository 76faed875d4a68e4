"""ISO weeks and offsets from UTC, against Python's calendar and pandas' zones."""

from datetime import UTC, date, datetime, timedelta

import pandas as pd
import polars as pl
import pytest
from layouts import as_csv

import greyfast as gf
from greyfast.files import read

MONDAYS = [date(2020, 11, 30) + timedelta(weeks=week) for week in range(9)]  # 2020 has a week 53
WEEKS = [day.isocalendar()[:2] for day in MONDAYS]
WEEKLY = [("A", day, i) for i, day in enumerate(MONDAYS)]


@pytest.mark.parametrize(
    ("heading", "spelling"),
    [
        *(("when", form) for form in ("{}-W{:02}", "{}W{:02}", "{}-W{:02}-1", "{} week {}")),
        *(("when", form) for form in ("{}年第{}周", "KW {1}/{0}")),
        *(("week", form) for form in ("{}{:02}", "{}-{:02}", "{}/{}")),
        *((name, "{}{:02}") for name in ("YearWeek", "iso_week", "周次", "period")),
    ],
)
def test_spellings_of_weeks(load, heading, spelling):
    cells = [spelling.format(*week) for week in WEEKS]
    rows = [["A", cell, i] for i, cell in enumerate(cells)]
    assert load(as_csv([["sku", heading, "units"], *rows])) == WEEKLY
    assert "ISO weeks" in str(load.understood)
    if heading in ("when", "period"):
        assert load(as_csv([["sku", *cells], ["A", *range(9)]])) == WEEKLY


def test_the_heading_tells_early_weeks_from_months(load):
    table = pl.DataFrame({"week": [202501, 202502, 202511], "units": [5, 6, 7]})
    mondays = [date(2024, 12, 30), date(2025, 1, 6), date(2025, 3, 10)]
    assert [row[1] for row in load(table)] == [row[1] for row in load(table.write_csv())] == mondays
    assert [row[1] for row in load(table, since="202502")] == mondays[1:]
    assert [row[1] for row in load("sku,week 202501,week 202502\nA,5,6\n")] == mondays[:2]
    table = table.rename({"week": "period"})
    assert load(table)[-1][1] == date(2025, 11, 1)
    assert [row[1] for row in load(table, date_format="week")] == mondays


def test_columns_of_year_and_week(load):
    rows = [["A", *week, i] for i, week in enumerate(WEEKS)]
    header = ["sku", "year", "week", "units"]
    assert load(as_csv([header, *rows])) == load(pl.DataFrame(rows, header, orient="row")) == WEEKLY
    with pytest.raises(ValueError, match=r"row 11 .* '2021 W53', which is not an ISO week"):
        load(as_csv([header, *rows, ["A", 2021, 53, 9]]))


def test_what_only_looks_like_a_week_code(load):
    assert load("week,y\n1,5\n2,6\n")[1][1] == 2
    assert load("week,y\n20250106,5\n20250113,6\n")[1][1] == date(2025, 1, 13)
    assert load("period,y\n201819,5\n201920,6\n202021,7\n202122,7\n")[1][1] == 201920
    with pytest.raises(ValueError, match="not an ISO week"):
        load("week,y\n2025.08,5\n2025.09,6\n2025.1,7\n")


@pytest.mark.parametrize(
    ("zone", "start", "freq", "length"),
    [
        ("Europe/Berlin", "2023-09-01", "D", 205),
        ("Europe/Berlin", "2021-01-01", "MS", 38),
        ("Europe/Berlin", "2023-10-27", "h", 96),
        ("America/New_York", "2023-06-01 09:00", "D", 280),
        ("Australia/Adelaide", "2022-01-01", "MS", 26),
        ("Asia/Kolkata", "2024-01-01", "MS", 14),
        ("Asia/Shanghai", "2024-01-01", "MS", 14),
    ],
)
def test_pandas_csv_gives_what_its_parquet_gives(tmp_path, zone, start, freq, length):
    times = pd.date_range(start, periods=length + 12, freq=freq, tz=zone)
    table = pd.DataFrame({"ds": times[:length], "y": [100.0 + i % 7 for i in range(length)]})
    table.to_csv(tmp_path / "csv", index=False)
    table.to_parquet(tmp_path / "parquet")
    forecasts = []
    for name, options in [("csv", {}), ("csv", {"date_format": "%F %T%z"}), ("parquet", {})]:
        rows, understood = read(tmp_path / name, **options)
        forecast = gf.forecast(rows, h=12, **understood.columns)
        assert [time.isoformat() for time in forecast["ds"]] == [
            time.isoformat() for time in times[length:]
        ]
        forecasts.append(forecast["AutoGrey"].to_list())
    assert forecasts[0] == forecasts[1] == forecasts[2]


def test_offsets_that_no_zone_has_leave_the_moments_right(load):
    rows = load("id,t,y\na,2024-01-05T09:00+01:00,1\nb,2024-01-05T09:00-05:00,2\n")
    assert [row[1] for row in rows] == [datetime(2024, 1, 5, h, tzinfo=UTC) for h in (8, 14)]
    assert "given in UTC" in str(load.understood)
