"""Downloads from statistics offices. The figures are made up."""

from datetime import date

import pytest
from layouts import as_csv

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
DATABANK = """\
Series Name,Series Code,Country Name,Country Code,1990 [YR1990],2018 [YR2018],2019 [YR2019]
Urban,XX.URB,Aland,ALA,..,1280,1290
Urban,XX.URB,Beeland,BEE,500,1060,1080
{},,,,,,
Data from database: Example,,,,,,
Last Updated: 01/28/2025,,,,,,
"""


def test_the_world_banks_databank(load):
    rows = [("Aland", 2018, 1280), ("Aland", 2019, 1290), ("Beeland", 1990, 500)]
    assert load(DATABANK.format(""))[:3] == rows
    assert load(DATABANK.format("Total,,,,500,2340,2370\n")) == load(DATABANK.format(""))
    rural = "Rural,XX.RUR,Aland,ALA,3,2,1\nRural,XX.RUR,Beeland,BEE,..,..,..\n"
    table = load(DATABANK.format(rural))
    assert table[2:4] == [("Rural / Aland", 2019, 1), ("Rural / Beeland", 1990, None)]
    assert table[6] == ("Urban / Aland", 2018, 1280)


@pytest.mark.parametrize(
    ("headings", "times"),
    [
        (["2021", "2022", "2023"], [2021, 2022, 2023]),
        (["2023", "2022", "2021"], [2023, 2022, 2021]),
        (["2023-Q1", "2023-Q2", "2023-Q3"], [date(2023, month, 1) for month in (1, 4, 7)]),
        (["2023M01", "2023M02", "2023M03"], [date(2023, month, 1) for month in (1, 2, 3)]),
        (["2022-S2", "2023-S1", "2023-S2"], [date(2022, 7, 1), date(2023, 1, 1), date(2023, 7, 1)]),
    ],
)
@pytest.mark.parametrize("corner", ["freq,unit,geo\\TIME_PERIOD", "freq,unit,geo\\time"])
def test_eurostats_flags(load, corner, headings, times):
    rows = [
        [corner, *(f"{heading} " for heading in headings)],
        ["A,PC,AA", ": ", "6.4 b", "5.2 ep"],
        ["A,PC,BB", "3.0 p", "1000.125 ", ": c"],
    ]
    expected = [("AA", 1, 6.4), ("AA", 2, 5.2), ("BB", 0, 3), ("BB", 1, 1000.125)]
    assert load(as_csv(rows, delimiter="\t")) == sorted(
        (f"A,PC,{name}", times[i], y) for name, i, y in expected
    )
    assert "Flags" in str(load.understood)


@pytest.mark.parametrize("cell", ["5 m", "5 k", "5 in", "5 cm", "5e"])
def test_a_unit_is_not_a_flag(load, cell):
    with pytest.raises(ValueError, match="not a number"):
        load(f"t,y\n1,3\n2,4\n3,{cell}\n")


def sdmx(rows):
    header = ["DATAFLOW", "LAST UPDATE", "freq", "sex", "geo", "TIME_PERIOD", "OBS_VALUE"]
    lead = ["ESTAT:XYZ(1.0)", "12/03/24 23:00:00", "A"]
    return as_csv([[*header, "OBS_FLAG", "UNIT_MULT"], *([*lead, *row, "p", 0] for row in rows)])


def test_sdmx(load):
    rows = [(geo, year, year / 4) for geo in ("AA", "NA") for year in (2021, 2022)]
    assert load(sdmx(("T", *row) for row in rows)) == rows
    assert list(load.understood.columns.values()) == ["geo", "TIME_PERIOD", "OBS_VALUE"]
    assert [row[1:] for row in load(sdmx(("T", *row) for row in rows[:2]))] == [
        row[1:] for row in rows[:2]
    ]
    assert load(sdmx([("T", 4, "2021-Q1", 1), ("T", 8, "2021-Q2", 2)])) == [
        ("4", date(2021, 1, 1), 1),
        ("8", date(2021, 4, 1), 2),
    ]


@pytest.mark.usefixtures("small_pieces")
def test_sdmx_whose_series_differ_only_far_down(load):
    rows = [(sex, geo, year, 1) for sex in "FM" for geo in "AB" for year in range(1900, 2000)]
    assert {row[0] for row in load(sdmx(rows))} == {"F / A", "F / B", "M / A", "M / B"}


def test_the_day_of_an_export_is_not_the_time(load):
    content = "updated,geo,year,y\n" + "".join(f"2024-03-12,AA,{2020 + i},{i}\n" for i in range(3))
    assert load(content)[1][1:] == (2021, 1)


MONTHLY = [(date(2023 + i // 12, 1 + i % 12, 1), i) for i in range(16)]
YEARS = [[2023, *range(12)], [2024, *range(12, 16), *[""] * 8]]


@pytest.mark.parametrize(
    "header",
    [
        ["Year", *MONTHS],
        ["Year", *range(1, 13)],
        ["年份", *(f"{month}月" for month in range(1, 13))],
        ["", *map(str.upper, MONTHS)],
    ],
)
def test_a_row_for_each_year_is_one_series(load, header):
    assert [row[1:] for row in load(as_csv([header, *YEARS]))] == MONTHLY
    assert [row[1:] for row in load([header, *YEARS])] == MONTHLY
    backwards = [[row[0], *row[:0:-1]] for row in [header, *YEARS]]
    assert [row[1:] for row in load(backwards)] == MONTHLY
    turned = list(zip(["Month", *header[1:]], *YEARS, strict=True))
    assert [row[1:] for row in load(as_csv(turned))] == MONTHLY


def test_years_by_months_with_ids_and_totals(load):
    rows = [[site, *row, 99] for site in "ab" for row in YEARS] + [["", "Mean", *[5] * 13]]
    assert load(as_csv([["station", "Year", *MONTHS, "Annual"], *rows])) == [
        (site, *row) for site in "ab" for row in MONTHLY
    ]
    assert "Not used: 'Annual'" in load.understood.notes


def test_years_by_quarters(load):
    rows = load("year,Q1,Q2,Q3,Q4\n2023,1,2,3,4\n2024.0,5,,,\n")
    assert [row[1:] for row in rows[3:]] == [(date(2023, 10, 1), 4), (date(2024, 1, 1), 5)]


def test_months_stay_series_where_the_user_names_the_time_or_the_year_starts_later(load):
    assert len({row[0] for row in load([["Year", *MONTHS], *YEARS], time="Year")}) == 12
    assert len({row[0] for row in load([["Year", *MONTHS[6:], *MONTHS[:6]], *YEARS])}) == 12


@pytest.mark.parametrize(
    "kept", [[0, 1, 2, *range(4, 12)], range(4, 9), sorted(range(12), key=MONTHS.__getitem__)]
)
def test_months_may_be_absent_or_in_any_order(load, kept):
    rows = [[row[0], *(row[1 + i] for i in kept)] for row in [["Year", *MONTHS], *YEARS]]
    expected = [row for row in MONTHLY if row[0].month - 1 in kept]
    turned = list(zip(["Month", *rows[0][1:]], *rows[1:], strict=True))
    assert [row[1:] for row in load(rows)] == [row[1:] for row in load(turned)] == expected


def test_quarters_among_the_months_are_their_sums(load):
    rows = load("Year,Jan,Feb,Mar,Q1,Apr,Total\n2023,0,1,2,3,3,6\n")
    assert [row[1:] for row in rows] == MONTHLY[:4]
    assert load("Year,Qtr 1,Qtr 2,Qtr 3\n2023,1,2,3\n")[2][1:] == (date(2023, 7, 1), 3)


@pytest.mark.parametrize("month", [0, 4, 11])
def test_a_month_that_cannot_be_read_is_not_left_out(load, month):
    with pytest.raises(ValueError, match="'Mnth' stands among the times"):
        load([["Year", *MONTHS[:month], "Mnth", *MONTHS[month + 1 :]], *YEARS])


@pytest.mark.parametrize("sites", [5, 20])
def test_numbered_series_are_not_months(load, sites):
    rows = [["Year", *range(1, sites + 1)], *([year, *[0.5] * sites] for year in (2022, 2023))]
    assert len({row[0] for row in load(rows)}) == sites


def test_years_over_their_quarters_or_months(load):
    rows = load("Region,2022,,,,,2023\n,Q1,Q2,Q3,Q4,Total,Q1\nN,1,2,3,4,10,5\nS,6,7,8,9,30,1\n")
    assert rows[3:6] == [
        ("N", date(2022, 10, 1), 4),
        ("N", date(2023, 1, 1), 5),
        ("S", date(2022, 1, 1), 6),
    ]
    months = "Region,2023,,2024,\n,Nov,Dec,Jan,Feb\nN,10,11,12,13\n"
    assert load(months) == [("N", *row) for row in MONTHLY[10:14]]
    with pytest.raises(ValueError, match="'2024 Fb' stands among the times"):
        load(months.replace("Feb", "Fb"))


def test_years_that_span_two_are_not_months(load):
    content = "t,y\n2009-10,1\n2010-11,2\n2011-12,3\n"
    with pytest.raises(ValueError, match="years that span two"):
        load(content)
    assert load(content, date_format="%Y-%m")[0][1] == date(2009, 10, 1)


def test_a_misspelt_name_does_not_become_the_id(load):
    content = DATABANK.format("")
    assert load(content.replace("Urban", "Urban.", 1)) == load(content)


def test_sdmx_in_another_order_and_case(load):
    rows = [(geo, year, year / 4) for geo in ("AA", "NA") for year in (2021, 2022)]
    header = ["time_period", "geo", "obs_status", "obs_value", "unit_mult"]
    assert load(as_csv([header, *((t, geo, "AE"[t % 2], y, 0) for geo, t, y in rows)])) == rows


def test_a_year_in_a_title_is_not_that_of_the_months(load):
    rows = [[2015], ["station", "Year", *MONTHS], *(["a", *row] for row in YEARS)]
    assert load(rows) == [("a", *row) for row in MONTHLY]
