"""The words that tell what a column or a row is for, in English and Chinese."""

import re

_ID = re.compile(
    r"(.* )?(id|name|code|key|series|site|station|point|sensor|well|item|sku|store)( no| number)?"
    r"|.*(点|点号|点名|编号|名称|桩号|断面|测站)"
)
_TIME = re.compile(
    r"ds|t|(.* )?(date|datetime|time|timestamp)|years?|quarter|months?|weeks?|days?|period|step"
    r"|(t|time) (days?|hours?)|epoch|elapsed.*|datum|jahr"
    r"|.*(日期|时间|天数)|年份?|月份?|日|季度|期数|期次"
)
_COUNTER = re.compile(
    r"|no|nr|n|row|record|index|id|unnamed 0|index level 0|序号|编号|(观测)?(期数|期次|次数)"
)
_UNIT = re.compile(r"[(\[\uff08]|/ ?(?:[dhs天]|days?|min)$")
QUARTER = ("quarter", "qtr", "季度")
_CALENDAR = (("year", "年", "年份"), ("month", "月", "月份", *QUARTER), ("day", "日"))

TOTAL = (
    r"(?i)^((grand |sub-?)?totals?|sum|summe|average|mean|(max|min)(imum|\.)?"
    r"|[合总小]\s*计|平均值?|最[大小]值)\s*[:\uff1a]?$"
)


def plain(name: str) -> str:
    """A column's name in lower-case words, without a unit in brackets or after a slash."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.split(name)[0])
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def names_id(name: str) -> bool:
    return bool(_ID.fullmatch(plain(name)))


def names_time(name: str) -> bool:
    return bool(_TIME.fullmatch(plain(name)))


def names_date(name: str) -> bool:
    return plain(name).endswith(("date", "datum", "日期"))


def names_counter(name: str) -> bool:
    return bool(_COUNTER.fullmatch(plain(name)))


def calendar_parts(names: list[str]) -> list[int]:
    """The columns of the year, the month or quarter, and the day, as far as the table has them."""
    words, parts = list(map(plain, names)), list[int]()
    for spellings in _CALENDAR:
        found = [column for column, word in enumerate(words) if word in spellings]
        if len(found) != 1:
            break
        parts += found
    return parts
