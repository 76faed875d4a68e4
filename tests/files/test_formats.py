"""What is peculiar to Parquet, to workbooks and to text."""

import io
import os
import random
import uuid
import zipfile
from datetime import date, datetime, timedelta

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from layouts import CLEAN, DAYS, DOWN, HEADER, ROWS, workbook
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from greyfast.files import workbook as workbooks

LONG, WIDE = pd.DataFrame(ROWS, columns=HEADER), pd.DataFrame(DOWN[1:], columns=DOWN[0])


@pytest.mark.parametrize("dtype", [pl.Float16, pl.Float32, pl.Float64])
def test_a_mark_is_matched_in_the_columns_own_precision(load, dtype):
    table = pl.DataFrame({"t": [1, 2, 3], "y": [9.0, -999.9, 8]}).cast({"y": dtype})
    assert [row[2] for row in load(table, missing=["-999.9", "lost"])] == [9, None, 8]


def test_a_mark_with_a_decimal_comma(load):
    assert [row[2] for row in load("t;y\n1;9,5\n2;-999,9\n", missing="-999,9")] == [9.5, None]


def test_pandas_index_is_never_a_series(load):
    for table in (
        WIDE.set_axis([7, 2, 40, 3]),
        WIDE.set_index("date"),
        WIDE.set_index("date").rename_axis(None),
        LONG.set_axis([0, 1, 2, 3] * 2),
        LONG.sample(frac=1, random_state=0),
        LONG.set_index(["point", "date"]),
        LONG.set_index(["point", "date"]).rename_axis([None, None]),
    ):
        assert load(table) == ROWS
        assert "__" not in "".join(load.understood.columns.values())
        assert load(table.to_csv()) == ROWS


def test_pandas_index_of_years_is_the_time(load):
    for index in (pd.RangeIndex(2021, 2024, name="year"), pd.Index([2021, 2022, 2023])):
        rows = load(pd.DataFrame({"y": [5, 7, 6]}, index))
        assert rows == [("y", 2021, 5), ("y", 2022, 7), ("y", 2023, 6)]


@pytest.mark.filterwarnings("ignore:.*B(Day|\\]).*deprecated:FutureWarning")
@pytest.mark.parametrize(
    "freq", ["Y", "Y-JUN", "Q", "Q-NOV", "M", "2M", "W", "W-WED", "B", "D", "h", "min", "s", "ms"]
)
def test_a_period_is_read_as_its_start(load, freq):
    for start in ("1965-03-17", "2024-02-29"):
        periods = pd.period_range(start, periods=7, freq=freq)
        times = [row[1] for row in load(pd.DataFrame({"y": [5.5] * 7}, periods))]
        assert list(map(pd.Timestamp, times)) == [period.start_time for period in periods]


def test_bytes_as_ids(load):
    codes = {"A": uuid.UUID(int=1), "B": uuid.UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")}
    for spell, expected in [
        (lambda name: codes[name].bytes, lambda name: str(codes[name])),
        (str.encode, str),
        (lambda name: b"\xff" + name.encode(), lambda name: f"ff{ord(name):x}"),
    ]:
        table = LONG.assign(point=LONG["point"].map(spell))
        assert load(table) == [(expected(name), day, y) for name, day, y in ROWS]
    ids = pa.array([codes[name].bytes for name in LONG["point"]], pa.uuid())
    pq.write_table(pa.table(LONG).set_column(0, "point", ids), file := io.BytesIO())
    assert load(file.getvalue()) == [(str(codes[name]), day, y) for name, day, y in ROWS]


@pytest.mark.parametrize("offset", ["+05:30", "+05:45", "-09:30", "+08:00"])
def test_a_fixed_offset_in_parquet(load, offset, capfd):
    times = pd.date_range("2024-01-01", periods=3, freq="MS", tz=offset)
    before = dict(os.environ)
    rows = load(pd.DataFrame({"ds": times, "y": [1.5, 2, 3]}))
    assert [row[1].isoformat() for row in rows] == [time.isoformat() for time in times]
    assert (capfd.readouterr().err, dict(os.environ)) == ("", before)


def test_ids_of_other_types_in_parquet(load):
    table = pl.DataFrame(ROWS, HEADER, orient="row")
    with pytest.raises(ValueError, match=r"'point' holds Struct.* not an id"):
        load(table.with_columns(pl.struct("point")))


def test_serial_numbers_count_from_the_workbooks_own_start(load):
    book = workbook([["date", "y"], [37959, 1], [38150, 2]])
    book.epoch = CALENDAR_MAC_1904
    days = [date(2007, 12, 5), date(2008, 6, 13)]
    assert [row[1] for row in load(book, date_format="excel")] == days
    rows = [[cell("date"), cell("y")], [cell(37959), cell(1)], [cell(38150), cell(2)]]
    settings = '<table:calculation-settings><table:null-date table:date-value="1904-01-01"/>'
    book = open_document(map(row_of, rows), settings + "</table:calculation-settings>")
    assert [row[1] for row in load(book, date_format="excel")] == days


@pytest.mark.parametrize("heading", ["time", "shift"])
def test_hours_beside_a_date_are_part_of_the_time(load, heading):
    rows = [(day, timedelta(hours=h), h / 8) for day in DAYS for h in (8, 16, 24, 30)]
    expected = [("y", datetime(*day.timetuple()[:3]) + hours, y) for day, hours, y in rows]
    assert load([["date", heading, "y"], *rows]) == expected


def test_hours_may_be_the_time_or_the_readings(load):
    hours = [timedelta(hours=h) for h in (6, 12, 30, 48)]
    days = [0.25, 0.5, 1.25, 2]
    assert [row[1] for row in load([["elapsed", "y"], *zip(hours, "5768", strict=True)])] == days
    assert [row[2] for row in load([["date", "worked"], *zip(DAYS, hours, strict=True)])] == days


def cell(value, **counts):
    kind = "date" if isinstance(value, date) else "string" if isinstance(value, str) else "float"
    facts = "".join(f' table:number-{k.replace("_", "-")}="{n}"' for k, n in counts.items())
    if value is None:
        return f"<table:table-cell{facts}/>"
    facts += {"date": f' office:date-value="{value}"', "float": f' office:value="{value}"'}.get(
        kind, ""
    )
    text = f"<text:p>{value}</text:p>"
    return f'<table:table-cell office:value-type="{kind}"{facts}>{text}</table:table-cell>'


def row_of(cells, repeated=1):
    start = f'<table:table-row table:number-rows-repeated="{repeated}">'
    return f"{start}{''.join(cells)}</table:table-row>"


def open_document(rows, settings=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>{settings}"
            f'<table:table table:name="Levels">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


MERGED = [row_of([cell(None)], 2), row_of([cell(None, columns_repeated=2), *map(cell, HEADER)])]
for i, (name, day, y) in enumerate(ROWS):
    first = "<table:covered-table-cell/>" if i % 4 else cell(name, rows_spanned=4)
    MERGED.append(row_of([cell(None, columns_repeated=2), first, cell(day), cell(y)]))
FAR_DOWN = row_of([cell(None, columns_repeated=1024)], 1_048_000)


def test_merged_ids_in_an_open_document(load):
    assert load(open_document([*MERGED, FAR_DOWN])) == ROWS


@pytest.mark.parametrize("place", ["AU1048576", "XFD1048576", "XFD3000"])
def test_a_stray_cell_is_refused_before_its_sheet_is_laid_out(load, monkeypatch, place):
    book = workbook([HEADER, *ROWS])
    book.active[place].font = Font(bold=True)
    assert load(book) == ROWS
    book.create_sheet("Scrap")[place] = "x"
    book["Scrap"]["A1"] = "y"
    assert load(book, sheet=1) == ROWS
    with pytest.raises(ValueError, match=r"'Scrap' has only 2 cells, .* delete the stray cells"):
        load(book, sheet="Scrap")
    monkeypatch.delattr(workbooks, "CalamineWorkbook")
    with pytest.raises(ValueError, match="reach row 1,048,012 and column 47"):
        load(open_document([*MERGED, FAR_DOWN, row_of([cell(None, columns_repeated=46), cell(1)])]))


def test_text_that_starts_like_a_packed_file(load):
    assert load(CLEAN.replace("A", "A^").replace("A", "x"))[-1] == ("x^", *ROWS[3][1:])


def test_ids_in_an_older_encoding_are_right_or_refused(load):
    words = [
        "东",
        "西",
        "桥墩",
        "北京",
        "上海",
        "一号墩",
        "甲",
        "测点",
        "左岸",
        "坝顶",
        "苹果",
        "仓库",
    ]
    chance, refusals = random.Random(0), 0
    for _ in range(40):
        ids = sorted(word + chance.choice(["", "1"]) for word in chance.sample(words, 2))
        content = CLEAN.replace("A", ids[0]).replace("B", ids[1]).encode("gbk")
        expected = [(ids[name == "B"], day, y) for name, day, y in ROWS]
        assert load(content, encoding="gb18030") == expected
        try:
            outcome = load(content)
        except ValueError as error:
            outcome, refusals = str(error), refusals + 1
        assert outcome == expected or "--encoding" in outcome
    assert 0 < refusals < 40
