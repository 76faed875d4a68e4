"""The same table, however it was saved, is read alike or refused by name."""

import csv
import re
from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import ACROSS, BODY, CLEAN, DAYS, DOWN, HEADER, ROWS, SERIES, as_csv, spelt, workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import greyfast as gf
from greyfast.files import read


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SAME_TABLE = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": spelt(delimiter="\t").encode("utf-16"),
    "semicolons": spelt(delimiter=";"),
    "bars": spelt(delimiter="|"),
    "spaces": CLEAN.replace(",", "  ").replace("\n", " \n"),
    "all quoted": spelt(quoting=csv.QUOTE_ALL),
    "spaces after separators": spelt(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "padded": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "point,date,mm\n" + BODY.replace("\n", ",,\n"),
    "separator hint": "sep=;\n" + spelt(delimiter=";"),
    "decimal comma": spelt(number=german, delimiter=";"),
    "quoted decimal comma": spelt(number=german),
    "thousands": spelt(number="{:,}".format),
    "spaced thousands": spelt(number=lambda y: german(y).replace(".", "\u202f"), delimiter=";"),
    "exponents": spelt(number="{:.8E}".format),
    "accountants' minus": spelt(number=lambda y: f"({-y})" if y < 0 else f"${y}"),
    "typographic minus": CLEAN.replace(",-", ",\u2212"),
    "full-width digits": CLEAN.replace("1.25", "\uff11\uff0e\uff12\uff15"),
    "percentages": spelt(number=lambda y: f"{100 * y}%"),
    "title": "Settlement of block 7\n\n" + CLEAN,
    "padded title": "Settlement,,\nProject,Dam,\nExported,2024-04-01,\nRows,8,\n,,\n" + CLEAN,
    "title with commas": "North dam, left bank, stage 2, final\n\n" + CLEAN,
    "units": "point,date,mm\n,yyyy-mm-dd,(mm)\n" + BODY,
    "dashes for units": "point,date,mm\n-,-,-\n" + BODY,
    "unit alone": "point,date,mm\n,,mm\n" + BODY,
    "group names": "Where,When,\n" + CLEAN,
    "no header": BODY,
    "title and no header": "Settlement\n" + BODY,
    "empty rows": "\n\n" + CLEAN.replace("\nB", "\n\n  \n,,\nB") + ",,\n\n",
    "footer": CLEAN + "\nSource: site office, block 7\nRead by,Li,checked\n",
    "totals": CLEAN.replace("\nB", "\nSubtotal,,9\nB", 1) + "Total,,1226.6\n",
    "joined files": CLEAN.replace("\nB", "\npoint,date,mm\nB", 1),
    "code fence": f"```csv\n{CLEAN}```\n",
    "columns reversed": as_csv(row[::-1] for row in [HEADER, *ROWS]),
    "row numbers": as_csv([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))]),
    "remarks": as_csv([[*HEADER, "remark"], [*ROWS[0], 'rain,\n5" deep'], *ROWS[1:]]),
    "rows by date": as_csv([HEADER, *sorted(ROWS, key=lambda row: row[1], reverse=True)]),
    "unknown names": "a,b,c\n" + BODY,
    "down": as_csv(DOWN),
    "down, with a remark on every row": as_csv(
        [[*DOWN[0], "state"], *([*row, "ok"] for row in DOWN[1:])]
    ),
    "down, under a group's name": as_csv([["date", "mm", ""], ["", *SERIES], *DOWN[1:]]),
    "down, with two rows of units": as_csv([DOWN[0], ["", "mm", "m"], ["", "a", "a"], *DOWN[1:]]),
    "down, with extremes": as_csv(DOWN) + "Max,1203.75,8.5\n最小值,1.25,-0.5\n",
    "down, signed and dated": as_csv(DOWN) + "观测:张三,计算:李四,2024年4月16日\n",
    "down, with a logger's count": as_csv(
        [["RECORD", *DOWN[0]], *([i, *row] for i, row in enumerate(DOWN[1:]))]
    ),
    "across": as_csv(ACROSS),
    "across, with a total": as_csv([*ACROSS, ["Total", 0.75, 2.5, 1210.875, 12.5]]),
    "across, signed and dated": as_csv([*ACROSS, ["Checked by", "Li", "on", "2024-04-16"]]),
    "across, with a title and a note": f"Settlement\n{as_csv(ACROSS)}Source: office\n",
    "across, with prefixes": as_csv([["n", *(f"d_{day:%Y%m%d}" for day in DAYS)], *ACROSS[1:]]),
    "across, in digits": as_csv([["", *(f"{day:%Y%m%d}" for day in DAYS)], *ACROSS[1:]]),
    "year, month and day": as_csv(
        [
            ["id", "Year", "Month", "Day", "mm"],
            *((n, d.year, d.month, d.day, y) for n, d, y in ROWS),
        ]
    ),
    "gbk": ("沉降观测记录\n测点,观测日期,累计沉降(mm)\n" + BODY).encode("gbk"),
    "workbook": [HEADER, *ROWS],
    "workbook down": DOWN,
    "workbook across": [["Settlement"], [], *ACROSS],
    "workbook off its corner": [[], *([None, *row] for row in [HEADER, *ROWS])],
    "workbook of text": [
        HEADER,
        *((n, f"{d:%d.%m.%Y}", german(y)) for n, d, y in ROWS[:4]),
        *ROWS[4:],
    ],
    "parquet": pl.DataFrame(ROWS, HEADER, orient="row"),
    "parquet of text": pl.DataFrame(ROWS, HEADER, orient="row").cast(pl.String),
    "parquet with categories": pl.DataFrame(ROWS, HEADER, orient="row").cast(
        {"point": pl.Categorical}
    ),
    "parquet down": pl.DataFrame(DOWN[1:], DOWN[0], orient="row"),
    "parquet across": pl.DataFrame(ACROSS[1:], list(map(str, ACROSS[0])), orient="row"),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table(load, content):
    assert load(content) == ROWS


@pytest.mark.parametrize(
    "spelling",
    [
        *("{0:%d/%m/%Y}", "{0.month}/{0.day}/{0.year}", "{0:%d.%m.%Y}", "{0:%d-%m-%y}"),
        *("{0:%m/%d/%y}", "{0:%Y/%m/%d}", "{0.year}.{0.month}.{0.day}", "{0:%Y%m%d}"),
        *("{0:%d %b %Y}", "{0:%B %d, %Y}", "{0:%d-%b-%y}", "{0:%A, %d %B %Y}", "{0:%d%b%Y}"),
        *("{0.year}年{0.month}月{0.day}日", "{0:%y}年{0.month}月{0.day}号", "{0} 00:00:00"),
        *("{0}T00:00", "{0:%m/%d/%Y} 12:00:00 AM"),
    ],
)
def test_spellings_of_days(load, spelling):
    assert load(spelt(day=spelling.format)) == ROWS


@pytest.mark.parametrize(
    "cells",
    [
        ["2020-04", "2020-07", "2020-10"],
        ["2020年4月", "2020年7月", "2020年10月"],
        ["Apr 2020", "July 2020", "Oct-20"],
        ["202004", "202007", "202010"],
        ["2020.4", "2020.7", "2020.10"],
        ["2020.04", "2020.07", "2020.1"],
        ["4/2020", "7/2020", "10/2020"],
        ["2020Q2", "Q3 2020", "2020年第四季度"],
    ],
)
def test_months_and_quarters_stand_for_their_first_day(load, cells):
    rows = load(as_csv([["when", "y"], *zip(cells, [5, 6, 8], strict=True)]))
    assert [row[1] for row in rows] == [date(2020, month, 1) for month in (4, 7, 10)]
    assert "month starts" in load.understood.frequency


def test_years_beside_months_or_quarters(load):
    expected = [("y", date(2020, 4, 1), 1), ("y", date(2020, 7, 1), 2)]
    assert load("year,month,y\n2020,Apr,1\n2020,Jul,2\n") == expected
    assert load("year,quarter,y\n2020,2,1\n2020,Q3,2\n") == expected


def test_columns_that_count_or_only_sound_like_ids_leave_a_wide_table_wide(load):
    rows = [(i + 1, day, (day - DAYS[0]).days, i // 2, i) for i, day in enumerate(DAYS)]
    table = load(as_csv([["期数", "日期", "天数", "A点", "B点"], *rows]))
    assert [row[::2] for row in table] == [
        *(("A点", y) for y in (0, 0, 1, 1)),
        *(("B点", y) for y in range(4)),
    ]


def test_times_of_day(load):
    expected = [datetime(2024, 1, 25, 0, 30), datetime(2024, 1, 25, 13, 5, 7, 250_000)]
    for cells in [
        "1/25/2024 12:30 AM,1\n1/25/2024 1:05:07.25 pm,2",
        "2024年1月25日0时30分,1\n2024年1月25日 下午1:05:07.25,2",
        "2024-01-25,00:30,1\n2024-01-25,13:05:07.25,2",
    ]:
        assert [row[1] for row in load(cells)] == expected
    zoned = load("2024-01-25T08:30+08:00,1\n2024-01-25T09:35:07.25-0330,2")
    assert [row[1] for row in zoned] == [time.replace(tzinfo=UTC) for time in expected]


def test_ids_stay_text(load):
    ids = ["007", "1.1", "1.10", "NA"]
    for header in ("unique_id,ds,y", "a,b,c", "stake,day,y"):
        rows = [(name, day, i + k / 8) for k, name in enumerate(ids) for i, day in enumerate(DAYS)]
        assert load(f"{header}\n{as_csv(rows)}") == rows


def test_an_accent_is_one_id_however_it_is_composed(load):
    assert [row[0] for row in load("id,t,y\n\xe9,1,5\ne\u0301,2,6".encode("utf-8-sig"))] == [
        "\xe9"
    ] * 2


def test_beside_repeating_dates_a_number_is_the_id(load):
    rows = [(str(100 + "AB".index(name)), day, y) for name, day, y in ROWS]
    assert load(as_csv(rows)) == rows
    assert load(as_csv([["b", "c", "a"], *((d, y, n) for n, d, y in rows)])) == rows
    assert load([HEADER, *((int(n), d, y) for n, d, y in rows)]) == rows
    assert load(as_csv([["date", 100, 101], *DOWN[1:]])) == rows


def test_series_that_are_read_on_days_of_their_own(load):
    rows = [(name, day + timedelta(name == "B"), y) for name, day, y in ROWS]
    assert load(as_csv(rows)) == rows
    numbered = as_csv((1 + (name == "B"), day, y) for name, day, y in rows)
    with pytest.raises(ValueError, match=r"column 1 may tell series apart.*--id"):
        load(numbered)
    assert len({row[0] for row in load(numbered, id=1)}) == 2


def test_a_column_that_describes_the_readings_does_not_split_them(load):
    content = as_csv([["date", "weather", "mm"], *zip(DAYS, "abab", range(4), strict=True)])
    with pytest.raises(ValueError, match="--id none"):
        load(content)
    assert [row[0] for row in load(content, id="none")] == ["mm"] * 4


def test_tables_without_times(load):
    assert load("sales\n3\n\n4\n") == [("sales", 1, 3), ("sales", 2, 4)]
    assert load('3,5\n""\nNA\n4,25\n', separator=";")[1:] == [
        ("column 1", *row) for row in [(2, None), (3, None), (4, 4.25)]
    ]
    assert load("# 2 gauges\nLevels\nmm\nn/a\n4\n") == [("mm", 1, None), ("mm", 2, 4)]
    assert load("level\n3,5\n4,25\n") == [("level", 1, 3.5), ("level", 2, 4.25)]
    assert load("k,y\na,5\nb,7\na,6\nb,9\n") == [("a", 1, 5), ("a", 2, 6), ("b", 1, 7), ("b", 2, 9)]
    assert load("k,y\na,5\na,6\na,7\nTotal,18\n") == [("a", 1, 5), ("a", 2, 6), ("a", 3, 7)]
    assert load("a,5,6\nb,7,9\n", across=True) == load("k,y\na,5\nb,7\na,6\nb,9\n")
    assert load("a,b\n5,7\n8,9\n", time="none")[1:3] == [("a", 2, 8), ("b", 1, 7)]


def test_numbers_as_times(load):
    rows = [("a", 2021, 5), ("a", 2022, 6), ("b", 2021, 7), ("b", 2022, 3)]
    assert load("site,2021,2022\na,5,6\nb,7,3\n") == load("Year,a,b\n2021,5,7\n2022,6,3\n") == rows
    assert load("2021,5\n2022,6\n") == [("column 2", 2021, 5), ("column 2", 2022, 6)]
    assert load("a,2021,5\na,2022,6\nb,2021,7\nb,2022,3\n") == rows
    assert [row[1] for row in load("site,day 0,day 7,day 30\na,1,2,4\n")] == [0, 7, 30]
    assert [row[1] for row in load("t;y\n0,5;1\n1,5;2\n")] == [0.5, 1.5]


def test_elapsed_days_as_times(load):
    for name in ("Time/d", "时间/d", "t_days"):
        assert load(f"{name},y\n0,1\n7,2\n") == [("y", 0, 1), ("y", 7, 2)]
    assert load("期次,天数,y\n1,0,1\n2,7,2\n") == [("y", 0, 1), ("y", 7, 2)]
    assert load("点号,第1次,第2次\na,5,6\n") == [("a", 1, 5), ("a", 2, 6)]


def test_levels_that_look_like_months_are_readings(load):
    assert load("day,m\n0,2001.09\n7,2001.08\n") == [("m", 0, 2001.09), ("m", 7, 2001.08)]
    assert load("m\n2001.09\n2001.08\n") == [("m", 1, 2001.09), ("m", 2, 2001.08)]


def test_serial_numbers_are_dates_only_where_the_cell_says_so(load):
    days = [date(2007, 12, 5), date(2008, 6, 13)]
    book = workbook([["date", "y"], [39421, 1], [39612, 2]])
    assert [row[1] for row in load(book)] == [39421, 39612]
    assert [row[1] for row in load("date,y\n39421,1\n39612,2\n")] == [39421, 39612]
    assert "--date-format excel" in str(load.understood)
    assert [row[1] for row in load(book, date_format="excel")] == days
    for cell in ("A2", "A3"):
        book.active[cell].number_format = "yyyy-mm-dd"
    assert [row[1] for row in load(book)] == days


def test_the_1904_date_system(load):
    book = workbook([HEADER, *ROWS])
    book.epoch = CALENDAR_MAC_1904
    assert load(book) == ROWS


def test_chinese_text(load):
    content = "测点,日期,沉降\n一号墩,2007年12月5日,1.5\n一号墩,2021.2.8,2\n"
    rows = [("一号墩", date(2007, 12, 5), 1.5), ("一号墩", date(2021, 2, 8), 2)]
    for encoding in ("utf-8", "gbk", "utf-16"):
        assert load(content.encode(encoding)) == rows
        assert list(load.understood.columns.values()) == ["测点", "日期", "沉降"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Höhe", "cp1252"), ("T (°C)", "cp1252"), ("µm", "cp1252"), ("沉降量", "gbk")],
)
def test_one_word_among_many_digits_keeps_its_letters(load, name, encoding):
    load((f"point;date;{name}\n" + "P1;13.01.2024;1,25\n" * 600).encode(encoding))
    assert load.understood.columns["target_col"] == name


def test_months_may_start_again_for_each_series(load):
    assert len(load("id,t,y\na,Dec-23,1\na,Jan-24,2\nb,Jan-23,3\nb,Feb-23,4\n")) == 4


def test_naming_the_id_keeps_a_row_that_sounds_like_a_total(load):
    assert load("kind,2021,2022\nMax,5,6\n", id="kind") == [("Max", 2021, 5), ("Max", 2022, 6)]


def test_a_blank_keeps_its_place_in_a_long_table_and_is_no_reading_in_a_wide_one(load):
    for mark in ("", "n/a", "#DIV/0!", "#NV", "—", "\uff0d", "NaN"):
        assert load(CLEAN.replace("8.5", mark))[-1] == ("B", DAYS[-1], None)
        assert load(as_csv(DOWN).replace("8.5", mark)) == ROWS[:-1]
        assert load(as_csv(ACROSS).replace("8.5", mark)) == ROWS[:-1]
    for mark in ("-9999", "lost"):
        assert load(CLEAN.replace("8.5", mark), missing=mark)[-1] == ("B", DAYS[-1], None)


def test_merged_ids_and_sheets(load):
    book = workbook([HEADER, *ROWS])
    book.active.merge_cells("A2:A5")
    book.create_sheet("Notes", 0).append(["Read every", 2, "weeks"])
    assert load(book) == ROWS
    other = book.create_sheet("Wide")
    for row in DOWN[:3]:
        other.append(row)
    with pytest.raises(ValueError, match="'Sheet', 'Wide' with --sheet"):
        load(book)
    assert len(load(book, sheet="Wide")) == len(load(book, sheet=3)) == 4


def test_several_columns_of_ids_or_readings(load):
    rows = [(a, b, day, 1.5 * i, -i) for i, day in enumerate(DAYS) for a in "ab" for b in "cd"]
    content = as_csv([["farm", "field", "date", "x", "y"], *rows])
    with pytest.raises(ValueError, match=r"no one column tells the series apart.*--id"):
        load(content)
    with pytest.raises(ValueError, match="'x', 'y' may each be the readings: choose with --value"):
        load(content, id=["farm", "FIELD"])
    assert load(content, id=[1, 2], value=["x", "y"])[5] == ("a / c / y", DAYS[1], -1)


def test_what_was_understood(load):
    load(as_csv([["date", "note", "mm"], ["13/01/2024", "new", "1,5"], ["20/01/2024", "", "2"]]))
    assert str(load.understood).split("\n  ") == [
        "Read utf-8 text, comma-separated: time 'date'; value 'mm'",
        "Dates are day first",
        "Numbers have a decimal comma",
        "Not used: 'note'",
        "1 series, 2 readings from 2024-01-13 to 2024-01-20; evenly spaced, 7 days apart",
    ]
    load(CLEAN + "Total,,5\n")
    assert load.understood.notes == ["Not readings, so left out: row 10 ('Total')"]
    assert load.understood.frequency == "irregular, about 27.7 days apart"


def test_since(load):
    content = CLEAN + "C,2024-01-05,1\n"
    expected = [row for row in ROWS if row[1] >= DAYS[2]] + [("C", DAYS[2], None)]
    assert load(content, since="7 Feb 2024") == load(content, since=DAYS[2]) == expected


UNCLEAR_DATES = "date,y\n05/12/2007,1\n06/01/2008,2\n"
REFUSED = {
    "day or month": (
        UNCLEAR_DATES,
        "'05/12/2007' may be 05 December 2007 or 12 May.*--date-format",
    ),
    "monthly": ("01/01/2020,1\n02/01/2020,2\n03/01/2020,3\n", "--date-format"),
    "short years": ("24/01/15,1\n24/01/22,2\n", "--date-format"),
    "short years, monthly": ("23/11/01,1\n23/12/01,2\n24/01/01,3\n", "--date-format"),
    "days that look like months": ("Jan-05,1\nJan-19,2\nFeb-07,3\n", "days without a year"),
    "october without its zero": ([[2023.9, 1], [2023.1, 2], [2023.11, 3]], "January, or October"),
    "ids written once": (
        "marker,date,y\nA,2024-01-01,1\n,2024-01-03,2\nB,2024-01-02,7\n,2024-01-04,8\n",
        "row 3 has no id in 'marker'",
    ),
    "mixed orders": ("13/01/2020,1\n01/14/2020,2\n", "mix orders: '01/14/2020'"),
    "half converted": ([[date(2020, 5, 1), 1], ["13/01/2020", 2]], "may have swapped"),
    "no such day": (CLEAN.replace("02-07", "02-30"), "row 4 of 'date' holds '2024-02-30'"),
    "first date mistyped": (CLEAN.replace("2024-01-05", "2024-1x-05", 1), "row 2 of 'date'"),
    "word for a date": (CLEAN.replace("2024-01-05", "initial", 1), "row 2 of 'date'"),
    "blank date": (CLEAN.replace("2024-01-19", "", 1), "row 3 of 'date' is blank"),
    "some offsets": ("2024-01-05T01:00Z,1\n2024-01-06T01:00,2\n", "offset from UTC"),
    "thousands or decimals": ("t\ty\n1\t1,234\n2\t1,250\n", "'1,234'.*--decimal"),
    "points among semicolons": ("t;y\n1;1.234\n2;987\n", "'1.234'.*--decimal"),
    "unquoted decimal comma": (CLEAN.replace("2.5", "2,5"), "row 3 has 4 cells.*in quotes"),
    "word for a number": (CLEAN.replace("7.125", "about 7"), "row 8 of 'mm'.*--missing"),
    "first number mistyped": (CLEAN.replace("1.25", "l.25"), "row 2 of 'mm' holds 'l.25'"),
    "and no header": (BODY.replace("1.25", "l.25"), "row 1 of column 3 holds 'l.25'"),
    "a point lost early": (
        "day,a,b\n1,5,0.1\n2,6,0.3\n3,7,lost\n4,8,lost\n5,9,lost\n",
        "row 4 of 'b' holds 'lost'.*--missing",
    ),
    "a unit in the cell": (CLEAN.replace("2.5", "2.5 mm"), "'2.5 mm', which is not a number"),
    "in a single column": ("mm\nabout 3\n4\n5\n", "row 2 of 'mm' holds 'about 3'"),
    "rows or columns": ("A,1,2,3\nB,2,3,4\n", "--across"),
    "numbered in turn": ("stake,date,y\n7,2020-01-01,5\n7,2020-01-02,6\n8,2020-01-03,8\n", "--id"),
    "no years": ("date,y\n1.5,1\n1.19,2\n2.2,3\n", "days without a year"),
    "a gap among spaces": (
        "date a b\n" + "2024-01-05 1 2\n" * 300 + "2024-01-06  3\n",
        "row 302 lacks",
    ),
    "a series named Total": (CLEAN.replace("B", "Total") + "Total,2024-0x-01,9\n", "row 10 of"),
    "blank id": (CLEAN.replace("\nB", "\n", 1), "row 6 has no id"),
    "open quote": (CLEAN.replace("\nB", '\n"B', 1), "row 6 has a quote"),
    "two separators": (CLEAN + "B;2024-04-01;9\n", "row 10 .* is not separated"),
    "two tables": ("date,mm\n2024-01-05,1\nPoint B\n2024-01-06,7\n", "row 3 .*one table"),
    "two times": ("id,from,to,y\na,2024-01-05,2024-01-06,1\n", "'from', 'to'.*--time"),
    "no time": ("a,b\n5,7\n8,9\n", "--time none"),
    "times as words": ("when,y\nspring,1\nsummer,2\n", "'when' holds neither"),
    "one name for two series": ("date,a,a\n2024-01-05,1,2\n", "column 3 .*no name of its own"),
    "two columns for each date": ("id,2024-01-05,,2024-01-19,\na,1,1,2,3\n", "column 3 stands"),
    "heading mistyped": (as_csv(ACROSS).replace("02-07", "02-30"), "'2024-02-30' stands"),
    "last heading mistyped": (as_csv(ACROSS).replace("03-28", "03-82"), "'2024-03-82' stands"),
    "empty": ("", "empty"),
    "only a header": ("id,date,y\n", "no rows"),
    "no numbers": ("id,date,y\na,2024-01-05,\n", "no column of readings"),
    "damaged parquet": (b"PAR1 and no more", "cannot be read"),
    "damaged workbook": (b"PK\3\4 and no more", "not a workbook"),
    "binary": (bytes(range(256)) * 4, "not CSV"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_refused_with_the_cause(load, content, message):
    with pytest.raises(ValueError, match=message):
        load(content)


def test_options_settle_what_is_ambiguous(load):
    assert load(UNCLEAR_DATES, date_format="dmy")[0][1] == date(2007, 12, 5)
    assert load(UNCLEAR_DATES, date_format="%m/%d/%Y")[0][1] == date(2007, 5, 12)
    assert load("Jan-05,1\nJan-19,2\nFeb-07,3\n", date_format="%b-%y")[1][1] == date(2007, 2, 1)
    assert [load("t\ty\n1\t1,234\n", decimal=mark)[0][2] for mark in ".,"] == [1234, 1.234]
    assert load('"odd" title\n' + CLEAN.replace(",", "  "), skip=1, separator="space") == ROWS
    assert load("t,y\nü,1\nü,2\n".encode("cp437"), encoding="cp437", id="t")[0][0] == "ü"
    assert load("7,9\n1,4\n2,5\n", header=True) == [("9", 1, 4), ("9", 2, 5)]
    with pytest.raises(ValueError, match="no column 'depth', only 'point', 'date', 'mm'"):
        load(CLEAN, value="depth")
    with pytest.raises(ValueError, match="--encoding"):
        load("é,2024-01-05,1\n".encode("latin-1"), encoding="utf-8")


@given(
    st.lists(st.text('ab1.,;"\t =é沉\n', min_size=1, max_size=5), min_size=2, max_size=4),
    st.lists(st.dates(date(1900, 3, 1), date(2099, 1, 1)), min_size=3, max_size=6, unique=True),
    st.sampled_from(",;\t"),
    st.sampled_from(["{:%Y-%m-%d}", "{:%d/%m/%Y}", "{:%m/%d/%Y}", "{:%d %b %Y}"]),
    st.booleans(),
    st.randoms(),
)
def test_a_table_is_read_exactly_or_refused_for_its_date_order(
    load, names, days, separator, spelling, comma, random
):
    names = sorted({f"p{name}q" for name in names})
    rows = [(name, day, random.uniform(-2e3, 2e3)) for name in names for day in sorted(days)]
    number = (lambda y: repr(y).replace(".", ",")) if comma else repr
    cells = [(name, spelling.format(day), number(y)) for name, day, y in rows]
    random.shuffle(cells)
    content = as_csv([HEADER, *cells], delimiter=separator).encode("utf-8-sig")
    if "/" in spelling and all(d.day <= 12 for d in days) and any(d.day != d.month for d in days):
        with pytest.raises(ValueError, match="--date-format"):
            load(content)
    else:
        assert load(content) == rows


@pytest.mark.usefixtures("small_pieces")
def test_the_end_of_a_long_file_settles_its_start(load):
    lines = [f"p{i},{day}/01/2024,1.{i:03}" for day in ("05", "12") for i in range(600)]
    content = "\n".join([*lines, "p0,19/01/2024,0.5"]).replace(",", ";")
    assert load(content)[:3] == [
        ("p0", date(2024, 1, d), y) for d, y in [(5, 1), (12, 1), (19, 0.5)]
    ]
    assert load(content.replace("0.5", "0,5"))[0][2] == 1000
    with pytest.raises(ValueError, match="row 1,203 of column 3"):
        load(f"{content}\n\np1;19/01/2024;x")


@pytest.mark.usefixtures("small_pieces")
def test_an_id_is_found_though_the_first_rows_hold_one_series(load):
    rows = [("ab"[i // 300], date(2020, 1, 1) + timedelta(i), i / 4) for i in range(600)]
    assert load(as_csv([("when", "device", "y"), *((d, n, y) for n, d, y in rows)])) == rows


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("ids", [pl.Int32, pl.String])
def test_a_table_that_spills_to_disk_keeps_every_row_and_their_order(load, ids):
    random = np.random.default_rng(0)
    columns = {"id": random.integers(0, 150, 3000), "t": random.integers(0, 40, 3000)}
    table = pl.DataFrame({**columns, "y": random.normal(size=3000)}).cast({"id": ids})
    assert load(table) == table.sort("id", "t", maintain_order=True).rows()
    lines = table.with_columns(pl.format('"{}\n."', "id").alias("id"))
    assert load(lines.write_csv()) == lines.sort("id", "t", maintain_order=True).rows()


MONITORING = {
    "usgs_houston_extensometers.csv": ({}, 14, date(1973, 7, 13), "irregular"),
    "insar_2500pts_wide.csv": ({}, 2500, date(2016, 3, 27), "11 days apart"),
    "sea_level_epa.csv": ({}, 4, 1880, "evenly spaced"),
    "settlement_rod_E790M.csv": ({"value": 7}, 1, date(2014, 10, 30), "irregular"),
    "settlement_rod_E990M.csv": ({"value": 7}, 1, date(2014, 10, 30), "irregular"),
}


@pytest.mark.parametrize("name", MONITORING)
def test_real_files(shared_data, name):
    options, series, first, frequency = MONITORING[name]
    table, understood = read(shared_data / name, **options)
    assert (understood.series, understood.first) == (series, first)
    assert re.search(frequency, understood.frequency)

    _, *rows = [[]] * bool(options) + list(
        csv.reader((shared_data / name).read_text().splitlines())
    )
    cells = {
        "usgs": slice(2, 3),
        "insa": slice(3, None),
        "sea_": slice(1, None),
        "sett": slice(6, 7),
    }
    readings = [float(cell) for row in rows for cell in row[cells[name[:4]]] if cell]
    assert sorted(table[understood.columns["target_col"]]) == sorted(readings)
    forecast = gf.forecast(table, gf.Naive(), h=1, duplicates="mean", **understood.columns)
    assert len(forecast) == series
