"""The days that a piece of text can mean."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from datetime import date
from itertools import pairwise

from greyfast.files import words

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
ANY_ORDER = ""

# Both Python and polars read this pattern.
MOMENT = (
    r"(?i)^(?P<day>.*?)(?:(?:[ T,]+|(?P<mark>[日号]))(?P<before>[上下]午)? ?(?P<hour>\d\d?)[:时点]"
    r"(?P<minute>\d\d?)?分?(?::?(?P<second>\d\d?(?:\.\d+)?)秒?)? ?(?P<after>[AP]M)? ?"
    r"(?P<zone>Z|UTC|(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?$"
)

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
} | dict(zip([*"一二三四五六七八九十", "十一", "十二"], range(1, 13), strict=True))
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?(星期|周).$")
_SEPARATORS = re.compile(r"(?:[-/. _年月日号]|, )+|(?<=\d)(?:st|nd|rd|th)\b")
_YEAR = r"(?:1[89]|2[01])\d\d"
_COMPACT = re.compile(rf"({_YEAR})(\d\d)(\d\d)?")
_QUARTER = re.compile(
    r"(\d{4})[- 年]?(?:q(?:tr|uarter)? ?|第)?([1-4一二三四])(?:季度)?|q([1-4])[-/ ]?(\d{4})"
)
_MONTH_CODE = re.compile(r"(\d{4})[- ]?m(\d\d?)")
_HALF_YEAR = re.compile(r"(\d{4})[- ]?[sh]([12])")
_WEEK_NUMBER = r"(?:[ck]?w|wk|week|第)[- ]?(?P<week>\d\d?)周?"
_WEEKS = (
    re.compile(rf"(?P<year>\d{{4}})[-/ 年]*{_WEEK_NUMBER}(?:[- ]?(?P<day>[1-7]))?"),
    re.compile(rf"{_WEEK_NUMBER}[-/ ,]+(?P<year>\d{{4}})"),
)
# A week without its W. A spreadsheet turns 2024.10 into 2024.1, which must stay unreadable.
WEEK_CODE = r"^((?:19|2[01])\d\d)(?:[-/. ]?(\d\d)|[-/ ](\d)|(\.\d))$"


def meanings(text: str) -> dict[str, date]:
    """The day for each order of day, month and year that gives one; for ANY_ORDER if it is plain.

    An ISO week, a month, a quarter or a year stands for its first day.
    """
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", text).strip().lower())
    found = {}
    if week := _WEEKS[0].fullmatch(text) or _WEEKS[1].fullmatch(text):
        with suppress(ValueError):
            weekday = int(week.groupdict().get("day") or 1)
            found[ANY_ORDER] = date.fromisocalendar(int(week["year"]), int(week["week"]), weekday)
    for order, (year, month, day) in _arrangements(text).items():
        if len(year) in (2, 4) and len(month) <= 2 and len(day) <= 2:
            century = 0 if len(year) == 4 else 1900 if year >= "69" else 2000  # as POSIX has it
            with suppress(ValueError):
                found[order] = date(century + int(year), int(month), int(day))
    return found


def _arrangements(text: str) -> dict[str, tuple[str, str, str]]:
    if ("q" in text or "季" in text) and (match := _QUARTER.fullmatch(text)):
        quarter = "1234一二三四".index(match[2] or match[3]) % 4
        return {ANY_ORDER: (match[1] or match[4], str(3 * quarter + 1), "1")}
    if match := _HALF_YEAR.fullmatch(text):
        return {ANY_ORDER: (match[1], "17"[int(match[2]) - 1], "1")}
    if match := _MONTH_CODE.fullmatch(text):
        return {ANY_ORDER: (match[1], match[2], "1")}
    if match := _COMPACT.fullmatch(text):
        return {ANY_ORDER: (match[1], match[2], match[3] or "1")}

    fields = re.findall(r"\d+|\D+", _SEPARATORS.sub(" ", text))
    fields = [field.strip() for field in fields if field.strip()]
    shape = "".join(map(_letter, fields))
    a, b, c, *_ = [str(_MONTHS.get(field, field)) for field in fields] + ["1"] * 3
    if shape in ("Ynn", "YMn", "Yn", "YM") or ("年" in text and shape in ("Y", "nn", "nnn")):
        return {ANY_ORDER: (a, b, c)}
    if shape in ("nY", "MY") or (shape == "Mn" and "-" in text):
        return {ANY_ORDER: (b, a, "1")}
    if shape in ("nMY", "nMn"):
        return {ANY_ORDER: (c, b, a)}
    if shape in ("MnY", "Mnn"):
        return {ANY_ORDER: (c, a, b)}
    if shape in ("nnY", "nnn"):
        return {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
    return {}


def _letter(field: str) -> str:
    if not field.isdecimal():
        return "M" if field in _MONTHS else "?"
    return "n" if len(field) <= 2 else "Y" if len(field) == 4 and field[0] in "12" else "?"


def are_dates_in_digits(cells: list[str]) -> bool:
    """Whether cells that look like numbers are all dates: 20240131, 202401 or 2024.01."""
    if all(re.fullmatch(r"(19|20)\d\d\.(0?[1-9]|1[0-2])", cell) for cell in cells):
        return any(len(cell) == 7 for cell in cells)  # 2024.5 alone is the middle of a year
    return all(_COMPACT.fullmatch(cell) and meanings(cell) for cell in cells)


def are_week_codes(cells: list[str], said_to_be: bool) -> bool:
    """Whether 202401 is a week. Without a heading that says so, late weeks must rule out months."""
    codes = [cell for cell in cells if re.match(WEEK_CODE, cell)]
    if 2 * len(codes) <= len(cells) or said_to_be:
        return 2 * len(codes) > len(cells)
    weeks = {(code[:4], int(code[4:])) for code in codes if code.isdecimal()}
    late = Counter(year for year, week in weeks if week > 13)
    return max(late.values(), default=0) > 2 and all(1 <= week <= 53 for _, week in weeks)


def is_year(cell: str) -> bool:
    return bool(re.fullmatch(_YEAR, cell))


def parts_of_a_year(cells: list[str]) -> list[int]:
    """The places of the cells that name months, or else quarters, if they are three or more.

    Bare numbers may as well number the series, so they must give nearly every month and no more.
    """
    days = {place: meanings(f"2000 {cell}").get(ANY_ORDER) for place, cell in enumerate(cells)}
    starts = {place: day.month for place, day in days.items() if day and day.day == 1}
    quarters = [place for place in starts if _QUARTER.fullmatch(f"2000 {cells[place].lower()}")]
    months = [place for place in starts if not words.names_sum(cells[place])]
    found = months if len(months) > 2 else quarters
    if any(cells[place].isdecimal() for place in found):
        return found if 10 < len(found) == sum(map(str.isdecimal, cells)) else []
    return found if 2 < len(found) == len({starts[place] for place in found}) else []


def runs_into_next_year(parts: list[str]) -> bool:
    """As July to June does, where it is not said which of the two years a row is named after."""
    months = [meanings(f"2000 {part}")[ANY_ORDER].month for part in parts]
    turns = [later < earlier for earlier, later in pairwise(months)]
    return turns.count(True) == 1 and months[-1] < months[0]
