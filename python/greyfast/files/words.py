"""The words that tell what a column or a row is for, in English and Chinese."""

import re
from functools import lru_cache

_ID = re.compile(
    r"(.* )?(id|name|code|key|series|site|station|point|sensor|well|item|sku|store)( no| number)?"
    r"|.*(点|点号|点名|编号|名称|桩号|断面|测站)"
)
_TIME = re.compile(
    r"ds|t|(.* )?(date|datetime|time|timestamp)|years?|quarter|months?|weeks?|days?|step"
    r"|(t|time) (days?|hours?)|(time )?period|epoch|elapsed.*|datum|jahr"
    r"|.*(日期|时间|天数)|年份?|月份?|日|季度|期数|期次"
)
_WEEK = re.compile(
    r"((iso|calendar|year|yr) ?)*(week|wk)( ?(no|nr|num|number|code|id|of year))?|周[次数]?|年周"
)
_PLACEHOLDER = re.compile(r"unnamed 0|index level \d+")  # pandas' names for an index that has none
_COUNTER = re.compile(r"|no|nr|n|row|record|index|id|序号|编号|(观测)?(期数|期次|次数)")
_REMARK = re.compile(
    r"(.* )?(remark|note|comment|flag|status|unit)s?|bemerkung(en)?|备注|说明|单位"
)
_RUNNING_TOTAL = re.compile(r"\b(total|cum|(ac)?cumulat\w+)\b|累[计积]|总")
_SEVERAL_MONTHS = re.compile(r"(?i)^(q|qtr|quarter|s|h|half) ?\d$|季度$")
_UNIT = re.compile(r"[(\[\uff08\\]|/ ?(?:[dhs天]|days?|min)$")
YEAR = ("year", "iso year", "yr", "jahr", "年", "年份", "年度")
QUARTER = ("quarter", "qtr", "季度")
MONTH = ("month", "月", "月份")
DAY = ("day", "日")

SUM = r"(grand |sub-?)?totals?|sum|summe|annual|[合总小]\s*计|全年"
MEAN = r"average|mean|平均值?"
_EXTREME = r"(max|min)(imum|\.)?|最[大小]值"
TOTAL = rf"(?i)^({SUM}|{MEAN}|{_EXTREME})\s*[:\uff1a]?$"


@lru_cache(1 << 17)
def plain(name: str) -> str:
    """A column's name in lower-case words, without a unit in brackets or after a slash."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.split(name)[0])
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def is_called(name: str, wanted: str) -> bool:
    """With or without its unit."""
    return wanted.strip().casefold() in (name.casefold(), plain(name))


def names_id(name: str) -> bool:
    return bool(_ID.fullmatch(plain(name)))


def names_time(name: str) -> bool:
    return bool(_TIME.fullmatch(plain(name))) or names_week(name)


def names_week(name: str) -> bool:
    return bool(_WEEK.fullmatch(plain(name)))


def names_date(name: str) -> bool:
    return plain(name).endswith(("date", "datum", "日期"))


def names_counter(name: str) -> bool:
    return bool(_COUNTER.fullmatch(plain(name)))


def names_remark(name: str) -> bool:
    return bool(_REMARK.fullmatch(plain(name)))


def names_running_total(name: str) -> bool:
    return bool(_RUNNING_TOTAL.search(plain(name)))


def names_sum(name: str) -> bool:
    """As a column does that sums up some months."""
    return bool(re.match(TOTAL, name) or _SEVERAL_MONTHS.search(name))


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(plain(name)))
