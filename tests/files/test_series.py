"""Every series of a file is found, under whatever header, and none is lost on the way."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import ACROSS, CLEAN, DAYS, DOWN, ROWS, SERIES, as_csv, workbook

BLANK = [("C", day, None) for day in DAYS]


@pytest.mark.parametrize("mark", ["", "n/a", ".."])
def test_a_series_without_readings_stays(load, mark):
    assert load(as_csv([[*DOWN[0], "C"], *([*row, mark] for row in DOWN[1:])])) == ROWS + BLANK
    for place in (1, 2, 3):
        rows = [*ACROSS[:place], ["C", *[mark] * 4], *ACROSS[place:]]
        assert load(as_csv(rows)) == load(rows) == ROWS + BLANK


def test_a_blank_series_among_others_may_have_any_name(load):
    rows = [*ACROSS[:2], ["Congo, Dem. Rep.", *[""] * 4], ACROSS[0], ACROSS[2]]
    assert {row[0] for row in load(as_csv(rows))} == {"A", "B", "Congo, Dem. Rep."}
    with pytest.raises(ValueError, match=r"row 3 .* holds 'lost'.*--missing"):
        load(as_csv([*ACROSS[:2], ["C", *["lost"] * 4], ACROSS[2]]))


def test_a_blank_column_beside_one_series(load):
    table = pl.DataFrame({"date": DAYS, "A": SERIES["A"], "C": None})
    assert load(table) == load(table.write_csv()) == ROWS[:4] + BLANK
    assert load(table.cast({"C": pl.Float64})) == ROWS[:4] + BLANK
    for name in ("remarks", "备注", ""):
        assert load(table.write_csv().replace(",C", f",{name}")) == ROWS[:4]


@pytest.mark.parametrize(
    "note",
    ["Source: office", "注\uff1a毫米", "\nNotes", "All levels are provisional", ",,Li"],
)
def test_a_note_is_not_a_series(load, note):
    assert load(f"{as_csv(ACROSS)}{note}\n") == ROWS
    assert "left out" in str(load.understood)


@pytest.mark.usefixtures("small_pieces")
def test_a_series_that_begins_late_in_a_long_file_has_no_blanks(load):
    days = [date(2020, 1, 1) + timedelta(i) for i in range(600)]
    rows = [(day, i, i if 500 < i < 504 else "", "") for i, day in enumerate(days)]
    table = load(as_csv([["date", "A", "B", "C"], *rows]))
    assert [row[1:] for row in table if row[0] == "B"] == [(days[i], i) for i in (501, 502, 503)]
    assert {row[2] for row in table if row[0] == "C"} == {None}


@pytest.mark.parametrize("name", ["MAX", "Total", "mean", "最小值"])
def test_a_series_may_be_named_like_a_total(load, name):
    expected = sorted((name if id_ == "B" else id_, day, y) for id_, day, y in ROWS)
    for content in (as_csv(ACROSS), as_csv(DOWN), CLEAN):
        assert load(content.replace("B", name)) == expected
    assert (name, 1, 3) in load(f"k,y\na,5\na,6\na,8\n{name},3\n")


@given(st.integers(0, 2**32), st.integers(0, 3), st.booleans())
def test_totals_are_known_by_their_figures_however_they_are_rounded(load, seed, digits, on_top):
    exact = np.random.default_rng(seed).uniform(-50, 200, (6, 4))
    body = [[f"P{i}", *row.round(digits)] for i, row in enumerate(exact)]
    totals = [
        [name, *figure(exact, axis=0).round(digits)]
        for name, figure in {"Total": np.sum, "Mean": np.mean, "Max": np.max, "Min": np.min}.items()
    ]
    parts = [["Subtotal", *part.sum(axis=0).round(digits)] for part in (exact[:2], exact[2:])]
    rows = [*body[:2], parts[0], *body[2:], parts[1]]
    rows = totals + rows if on_top else rows + totals
    assert load(as_csv([ACROSS[0], *rows])) == load(as_csv([ACROSS[0], *body]))


@pytest.mark.usefixtures("small_pieces")
def test_the_total_of_a_long_file(load):
    rows = [[f"P{i}", i, 2 * i] for i in range(500)]
    assert len(load(as_csv([["site", 2021, 2022], *rows, ["Total", 124_750, 249_500]]))) == 1000


STEP, TOTAL = "本次(mm)", "累计(mm)"
STEPS = {name: list(np.diff(ys, prepend=0)) for name, ys in SERIES.items()}
POINTS_ON_TOP = [
    ["日期", "A", "", "B", ""],
    ["", STEP, TOTAL, STEP, TOTAL],
    *zip(DAYS, STEPS["A"], SERIES["A"], STEPS["B"], SERIES["B"], strict=True),
]
DATES_ON_TOP = [
    ["点号", *(cell for day in DAYS for cell in (day, ""))],
    ["", *[STEP, TOTAL] * 4],
    *([name, *np.ravel([STEPS[name], ys], "F").tolist()] for name, ys in SERIES.items()),
]
TWO_ROWS = {
    "points on top": POINTS_ON_TOP,
    "dates on top": DATES_ON_TOP,
    "under a title": [["沉降观测记录表"], ["工程名称", "大坝"], *POINTS_ON_TOP],
    "over units": [*POINTS_ON_TOP[:2], ["", *["mm"] * 4], *POINTS_ON_TOP[2:]],
    "names repeated": [["日期", *"AABB"], *POINTS_ON_TOP[1:]],
    "time named below": [["", *"AABB"], ["日期", *[STEP, TOTAL] * 2], *POINTS_ON_TOP[2:]],
    "three measures": [
        ["日期", "A", "", "", "B", "", "", "备注"],
        ["", *["高程(m)", STEP, TOTAL] * 2, ""],
        *([day, 9.5, a, b, 8.5, c, d] for day, a, b, c, d in POINTS_ON_TOP[2:]),
    ],
    "measures on top": [
        ["日期", STEP, "", TOTAL, ""],
        ["", *"ABAB"],
        *([day, a, c, b, d] for day, a, b, c, d in POINTS_ON_TOP[2:]),
    ],
    "from pandas": [["", *"AABB"], POINTS_ON_TOP[1], ["date", *[""] * 4], *POINTS_ON_TOP[2:]],
}


@pytest.mark.parametrize("rows", TWO_ROWS.values(), ids=TWO_ROWS)
def test_a_header_of_two_rows_gives_the_totals(load, rows):
    assert load(rows) == load(as_csv(rows)) == load(rows, value=TOTAL) == ROWS
    assert f"readings under {TOTAL!r}" in load.understood.layout
    assert [row[2] for row in load(rows, value="本次")] == STEPS["A"] + STEPS["B"]


@pytest.mark.parametrize(("index", "columns"), [("date", "point"), ("point", "date")])
def test_pandas_pivot_of_two_measures(load, index, columns):
    table = pd.DataFrame(ROWS, columns=["point", "date", "total"]).assign(step=1.5)
    wide = table.pivot(index=index, columns=columns)
    assert load(wide.to_csv()) == ROWS


def test_an_initial_level_is_no_reading(load):
    extra = [[date(2024, 1, 1)], ["初始高程"], [10.5], [11.5]]
    assert load([row[:1] + e + row[1:] for row, e in zip(DATES_ON_TOP, extra, strict=True)]) == ROWS


def test_a_header_of_merged_cells(load):
    for rows in (POINTS_ON_TOP, DATES_ON_TOP):
        book = workbook(rows)
        for cells in ("A1:A2", "B1:C1", "D1:E1"):
            book.active.merge_cells(cells)
        assert load(book) == ROWS


def test_numbers_in_a_header_of_two_rows(load):
    numbered = load([["日期", 101, "", 102, ""], *POINTS_ON_TOP[1:]])
    assert numbered == [(str(101 + (name == "B")), day, y) for name, day, y in ROWS]
    years = "site,2021,,2022,\n,new,cumulative,new,cumulative\na,5,5,2,7\nb,1,1,3,4\n"
    assert load(years) == [("a", 2021, 5), ("a", 2022, 7), ("b", 2021, 1), ("b", 2022, 4)]


def test_measures_that_are_not_totals_are_the_users_to_choose(load):
    rows = [POINTS_ON_TOP[0], ["", *"xzxz"], *POINTS_ON_TOP[2:]]
    with pytest.raises(ValueError, match="'x', 'z' may each be the readings: choose with --value"):
        load(rows)
    assert load(rows, value="z") == ROWS
    assert {row[0] for row in load(rows, value=["x", "z"])} == {"A / x", "A / z", "B / x", "B / z"}
    assert {row[0] for row in load(rows, value=[2, 5])} == {"A / x", "B / z"}


def test_a_wide_file_takes_no_more_queries_than_a_narrow_one(load, monkeypatch):
    """A query for each column costs time in proportion to all the columns."""
    queries, collect = [], pl.LazyFrame.collect
    monkeypatch.setattr(
        pl.LazyFrame, "collect", lambda *a, **k: queries.append(1) or collect(*a, **k)
    )
    counts = []
    for width in (100, 1_000):
        rows = [[day, *(i + column / 8 for column in range(width))] for i, day in enumerate(DAYS)]
        assert len(load(as_csv([["date", *map("P{}".format, range(width))], *rows]))) == 4 * width
        counts.append(len(queries))
        queries.clear()
    assert 0 < counts[0] == counts[1]


@pytest.mark.parametrize("cells", [",", "NA,NA", "-,"])
def test_an_id_without_a_time_or_a_reading_stays(load, cells):
    expected = [*ROWS, ("C", DAYS[-1], None)]
    assert load(f"{CLEAN}C,{cells}\nA,{cells}\n\nSource,,\n") == expected
    assert load.understood.notes == ["Not readings, so left out: row 13 ('Source')"]
    assert load(CLEAN.replace("\nB", f"\nC,{cells}\nB", 1)) == expected
    assert load(f"{CLEAN}C,{cells}\n", since=DAYS[-1]) == [ROWS[3], *expected[-2:]]


def test_an_id_without_readings_stays_for_each_measure(load):
    rows = load("id,t,x,z\na,1,5,6\nb,,,\na,2,7,8\n", id="id", value=["x", "z"])
    assert rows[4:] == [("b / x", 2, None), ("b / z", 2, None)]


def under(*header):
    """A table whose every reading is the number of its column."""
    return "\n".join(
        [*header, *(as_csv([[day, *range(2, 2 + header[-1].count(","))]]) for day in DAYS)]
    )


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (("Date,A,,B,", ",Change,Total,Total,Change"), {"A": 3, "B": 4}),
        (("Date,,A,,B", ",Total,Change,Total,Change"), {"A": 2, "B": 4}),
        (("Date,,A,,,B,", ",Total,Level,Rate,Total,Level,Rate"), {"A": 2, "B": 5}),
        (("Date,A,,,B,", ",Rate,Change,Total,Change,Total"), {"A": 4, "B": 6}),
        (("Date,A,,B,", ",Change,Total,Change,Total (mm)"), {"A": 3, "B": 5}),
        (("Date,A,,B,,", ",Change,Total,Change,Total,Rain"), {"A": 3, "B": 5, "Rain": 6}),
    ],
)
def test_each_name_finds_its_own_total(load, header, columns):
    assert {row[0]: row[2] for row in load(under(*header))} == columns
    assert "Not used: 'A / " in str(load.understood)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (("Date,A,,B,,C", ",Change,Total,Change,Total,Change"), "column 6, as 'C' has no 'Total'"),
        (("Date,A,B,,", ",Change,Change,Total,Total"), "column 2, as 'A' has no 'Total'"),
        (("Date,A,,B,,,", ",Change,Total" * 3), "column 6, as it has no name of its own"),
    ],
)
def test_headings_that_do_not_line_up_are_refused(load, header, cause):
    with pytest.raises(ValueError, match=cause):
        load(under(*header))


@given(st.permutations(range(5)))
def test_columns_with_both_their_names_may_stand_in_any_order(load, order):
    assert load([[row[i] for i in order] for row in TWO_ROWS["names repeated"]]) == ROWS


def test_a_first_survey_may_lack_the_measure(load):
    rows = load("Point,Initial,Day 7,,Day 14,\n,Level,Level,Total,Level,Total\nA,9,8,1,6,3\n")
    assert rows == [("A", 7, 1), ("A", 14, 3)]
