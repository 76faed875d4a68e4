"""Several files or sheets as one table."""

from datetime import date

import polars as pl
import pytest
from layouts import DAYS, DOWN, HEADER, ROWS, SERIES, as_csv, workbook

from greyfast.files import read

POINTS = {name: [["date", "mm"], *zip(DAYS, ys, strict=True)] for name, ys in SERIES.items()}


@pytest.fixture(params=["files", "sheets"])
def load_all(request, tmp_path, load):
    """Reads tables, given by their names, as CSV files or as the sheets of a workbook."""

    def load_all(tables, **options):
        if request.param == "sheets":
            book = workbook([])
            for name, rows in tables.items():
                sheet = book.create_sheet(name)
                for row in rows:
                    sheet.append(row)
            rows, load_all.understood = load(book, sheet="all", **options), load.understood
            return rows
        paths = [tmp_path / f"{name}.csv" for name in tables]
        for path, rows in zip(paths, tables.values(), strict=True):
            path.write_text(as_csv(rows), "utf-8")
        table, load_all.understood = read(paths, **options)
        return table.sort(table.columns[:2]).fill_nan(None).rows()

    return load_all


def test_their_names_are_the_ids(load_all):
    assert load_all(POINTS) == ROWS
    assert "2 tables" in load_all.understood.form
    turned = [["Point B"], ["level", "day"], *(row[::-1] for row in POINTS["B"][1:])]
    assert load_all({**POINTS, "B": turned}) == ROWS


def test_a_table_without_readings_stays_as_a_blank_series(load_all):
    for rows in ([["date", "mm"]], [["date", "mm"], [DAYS[0], None]]):
        assert load_all({"C": rows, **POINTS}) == [*ROWS, ("C", DAYS[-1], None)]
    assert load_all({**POINTS, "C": POINTS["A"][:2]})[-1] == ("C", DAYS[0], 1.25)


def test_tables_that_continue_each_other_keep_their_ids(load_all):
    halves = [[HEADER, *(row for row in ROWS if (row[1] in DAYS[:2]) == h)] for h in (True, False)]
    assert load_all({"january": halves[0], "later": halves[1]}) == ROWS
    assert load_all({"january": DOWN[:3], "later": [DOWN[0], *DOWN[3:]]}) == ROWS
    assert load_all({"north": [HEADER, *ROWS[:4]], "south": [HEADER, *ROWS[4:]]}) == ROWS


def test_one_id_for_one_period_in_two_tables_is_two_series(load_all):
    for table in (DOWN, [HEADER, *ROWS]):
        expected = [(f"{site} / {name}", day, y) for site in "ns" for name, day, y in ROWS]
        assert load_all({"n": table, "s": table}) == expected
        assert "--join" in str(load_all.understood)
        assert load_all({"n": table, "s": table}, join=True) == sorted(ROWS * 2)
    years = {"2023": POINTS["A"][:3], "2024": [POINTS["A"][0], *POINTS["A"][3:]]}
    assert load_all(years, join=True) == [("mm", *row[1:]) for row in ROWS[:4]]


def test_one_table_settles_the_order_of_anothers_dates(load_all):
    tables = {"A": [["date", "y"], ["05/01/2024", 1]], "B": [["date", "y"], ["19/01/2024", 2]]}
    assert load_all(tables) == [("A", date(2024, 1, 5), 1), ("B", date(2024, 1, 19), 2)]


def test_a_fault_names_its_table(load_all):
    with pytest.raises(ValueError, match="in 'B', row 6 of 'mm' holds 'lost'"):
        load_all({**POINTS, "B": [*POINTS["B"], [date(2024, 5, 1), "lost"]]})
    with pytest.raises(ValueError, match="'A' has dates, but 'B' has numbers"):
        load_all({**POINTS, "B": [["day", "mm"], [0, 1], [7, 2]]})


def test_sheets_of_notes_are_left_out_and_others_may_be_chosen(load):
    book = workbook([["Read every", 2, "weeks"]])
    for name, rows in {**POINTS, "C": POINTS["A"]}.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    assert load(book, sheet=["A", 3]) == load(book, sheet="all")[:8] == ROWS
    assert "No readings, so left out: 'Sheet'" in load.understood.notes


def test_files_of_several_formats(tmp_path):
    paths = [tmp_path / name for name in ("A.parquet", "B.xlsx")]
    pl.DataFrame(POINTS["A"][1:], ["date", "mm"], orient="row").write_parquet(paths[0])
    workbook(POINTS["B"]).save(paths[1])
    assert read(paths)[0].rows() == ROWS
    with pytest.raises(ValueError, match="named twice"):
        read([*paths, paths[0]])


def test_parquet_files_keep_their_types_and_are_told_apart_by_their_folders(tmp_path):
    table = pl.DataFrame({"id": [7, 7, 8, 8], "t": [1, 2] * 2, "y": [0.5, 1, 2, 4]})
    paths = [tmp_path / folder / "data.parquet" for folder in "ab"]
    for path, half in zip(paths, (table[:2], table[2:]), strict=True):
        half.write_parquet(path, mkdir=True)
    assert read(paths)[0].equals(table)
    assert read(paths, id="none", value="y")[0][-1, 0].endswith("b/data.parquet")


def test_a_series_has_one_id_whatever_the_order_of_the_columns(load_all):
    keys = [(kind, land) for kind in "ab" for land in "xy"]
    early = [["kind", "land", 2020, 2021], *([kind, land, 1, 2] for kind, land in keys)]
    late = [["land", "kind", 2022, 2023], *([land, kind, 3, 4] for kind, land in keys)]
    assert load_all({"early": early, "late": late}) == [
        (f"{kind} / {land}", 2020 + i, 1 + i) for kind, land in keys for i in range(4)
    ]


def test_a_table_that_happens_to_hold_one_series_continues_it(load_all):
    both = [["date", "shop", "y"], *((day, name, y) for name, day, y in ROWS if day < DAYS[3])]
    assert load_all({"both": both, "one": [both[0], [DAYS[3], "A", 4]]}) == ROWS[:-1]
    assert load_all({"both": DOWN[:4], "one": [["date", "A"], [DAYS[3], 4]]}) == ROWS[:-1]
