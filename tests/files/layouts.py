"""One small table, and ways to lay it out."""

import csv
import io
from datetime import date

import openpyxl

DAYS = [date(2024, 1, 5), date(2024, 1, 19), date(2024, 2, 7), date(2024, 3, 28)]
SERIES = {"A": [1.25, 2.5, 1203.75, 4.0], "B": [-0.5, 0.0, 7.125, 8.5]}
ROWS = [(name, day, y) for name, ys in SERIES.items() for day, y in zip(DAYS, ys, strict=True)]
HEADER = ["point", "date", "mm"]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **dialect).writerows(rows)
    return out.getvalue()


def spelt(day=str, number=str, **dialect):
    return as_csv([HEADER, *((name, day(d), number(y)) for name, d, y in ROWS)], **dialect)


CLEAN = spelt()
BODY = CLEAN.partition("\n")[2]
DOWN = [["date", *SERIES], *zip(DAYS, *SERIES.values(), strict=True)]
ACROSS = [["point", *DAYS], *([name, *ys] for name, ys in SERIES.items())]


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book
