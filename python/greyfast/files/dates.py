"""Reads a column of dates, and never guesses whether the day or the month comes first."""

from collections.abc import Callable, Iterator
from datetime import date, datetime

import polars as pl

from greyfast.files.days import ANY_ORDER, MOMENT, ORDERS, WEEK_CODE, meanings
from greyfast.files.zones import Offsets

SERIALS, WEEKS = "excel", "week"
_SERIAL_ZEROS = datetime(1899, 12, 30), datetime(1904, 1, 1)
_OFFSET = r"(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)$"
_SAYS_WEEK = r"(?i)(w|wk|week)[- ]?\d|\d周$"
_ASK = "say which comes first with --date-format dmy, mdy or ymd"


class Dates:
    """Works on distinct cells, and spells out in Python only the distinct days among them.

    Args:
        scan: Goes through all the cells from the start of the file.
        form: An order such as "dmy", "excel" for serial numbers, "week" for codes such as 202401,
            or a strptime format.
    """

    def __init__(self, scan: Callable[[], Iterator[pl.Series]], form: str | None) -> None:
        if not (form in (None, SERIALS, WEEKS, *ORDERS) or "%" in str(form)):
            raise ValueError(
                f"--date-format must be dmy, mdy, ymd, excel, week or a format such as %d/%m/%Y, "
                f"not {form!r}"
            )
        self._scan, self.form = scan, form
        self.order = form if form in ORDERS else None
        self._zoned: set[bool] = set()
        self.offsets = Offsets()
        self.saw_weeks = False

    def read(self, cells: pl.Series, from_1904: bool = False) -> pl.Series:
        """Null where a cell is not a date. Times with an offset are given in UTC."""
        if self.form == SERIALS:
            return shifted(_SERIAL_ZEROS[from_1904], cells)
        cells = cells.cast(pl.String)
        distinct = cells.drop_nulls().unique(maintain_order=True)
        if "%" in str(self.form):
            moments = self._read_by_format(distinct)
        elif self.form == WEEKS:
            moments = self._read_distinct(distinct.str.replace(WEEK_CODE, "${1}-W${2}${3}${4}"))
        else:
            _refuse_split_years(distinct)
            moments = self._read_distinct(_with_octobers(distinct, cells))
        moments = cells.replace_strict(distinct, moments, default=None, return_dtype=moments.dtype)
        return moments.cast(pl.Datetime("us"))

    @property
    def have_offsets(self) -> bool:
        return True in self._zoned

    def _read_by_format(self, cells: pl.Series) -> pl.Series:
        moments = cells.str.to_datetime(self.form, time_unit="us", strict=False)
        if getattr(moments.dtype, "time_zone", None):
            moments = moments.dt.replace_time_zone(None)
            offsets = cells.str.extract_groups(_OFFSET).struct.unnest().select(_offset())
            self._zoned.add(True)
            self.offsets.add(moments, offsets.to_series())
        return moments.set(moments.dt.year() < 100, None)  # %Y has met a short year

    def _read_distinct(self, cells: pl.Series) -> pl.Series:
        parts = _split(cells)
        texts = parts["day"].drop_nulls().unique(maintain_order=True)
        days = pl.Series([self._day(text) for text in texts], dtype=pl.Date)
        _refuse_days_without_years(texts, days)
        self.saw_weeks |= texts.filter(days.is_not_null()).str.contains(_SAYS_WEEK).any()
        midnight = parts["day"].replace_strict(texts, days, default=None, return_dtype=pl.Date)
        self._zoned.update(parts["zone"].filter(midnight.is_not_null()).is_not_null().unique())
        if len(self._zoned) > 1:
            raise ValueError("some times have an offset from UTC and some have none")
        time_of_day, offsets = parts.select(_time_of_day(), offset=_offset())
        moments = midnight.cast(pl.Datetime("us")) + time_of_day - offsets
        if self.have_offsets:
            self.offsets.add(moments, offsets)
        return moments

    def _day(self, text: str) -> date | None:
        found = meanings(text)
        if ANY_ORDER in found or not found:
            return found.get(ANY_ORDER)
        self.order = self.order or self._settle()
        return found.get(self.order)

    def _settle(self) -> str:
        """The one order in which every date of the file exists."""
        seen: dict[str, dict[str, date]] = {}
        for cells in self._scan():
            texts = _split(cells.cast(pl.String).unique(maintain_order=True))["day"].drop_nulls()
            seen |= {text: meanings(text) for text in texts.unique(maintain_order=True)}
            unclear = {text: days for text, days in seen.items() if days and ANY_ORDER not in days}
            orders = _possible_orders(unclear)
            if unclear and len(orders) == 1:
                _refuse_half_converted(seen, orders[0])
                return orders[0]
        for text, days in unclear.items():
            if len({days[order] for order in orders}) > 1:
                choices = " or ".join(f"{days[order]:%d %B %Y}" for order in orders)
                raise ValueError(f"{text!r} may be {choices}, and no other date settles it: {_ASK}")
        return orders[0]


def shifted(start: datetime | pl.Series, days: pl.Series) -> pl.Series:
    """A spreadsheet counts in days, and is exact to about a second."""
    seconds = (days.cast(pl.Float64, strict=False) * 86_400).round()
    return pl.select(pl.lit(start) + pl.duration(seconds=pl.lit(seconds))).to_series()


def _possible_orders(unclear: dict[str, dict[str, date]]) -> list[str]:
    orders = list(ORDERS)
    for text, days in unclear.items():
        if not days.keys() & orders:
            raise ValueError(
                f"the dates mix orders: {text!r} cannot be {ORDERS[orders[0]]}, as earlier ones are"
            )
        orders = [order for order in orders if order in days]
    if "dmy" in orders and "mdy" in orders and all("." in text for text in unclear):
        orders.remove("mdy")  # those who put the month first write slashes
    if "ymd" in orders and len(orders) > 1:
        # With two digits each, a day can pass for a year; but a year changes less often.
        fields = [(day.year, day.month, day.day) for day in (d["ymd"] for d in unclear.values())]
        years, months, days_of_month = (len({field[i] for field in fields}) for i in range(3))
        in_order = [o for o in orders if _is_in_order([days[o] for days in unclear.values()])]
        if years > days_of_month and months > 1 and in_order != ["ymd"]:
            orders.remove("ymd")
    return orders


def _is_in_order(days: list[date]) -> bool:
    return sorted(days) in (days, days[::-1])


def _refuse_days_without_years(texts: pl.Series, days: pl.Series) -> None:
    """Jan-05 is how a spreadsheet writes a month, but months do not run Jan-05, Jan-19, Feb-07."""
    months = days.filter(texts.str.contains(r"^[A-Za-z]+-\d\d$")).drop_nulls()
    leaps = months.diff().dt.total_days().abs() > 300
    if 2 * leaps.sum() > len(months) and not _is_in_order(months.to_list()):
        raise ValueError(
            f"dates such as {texts[0]!r} seem to be days without a year: add the year, or pass "
            "--date-format %b-%y if they are months"
        )


def _refuse_split_years(cells: pl.Series) -> None:
    """2010-11 could be a month, but not beside 2009-10 and 2011-12 alone."""
    years = cells.head(200).str.extract_groups(r"^\d\d(\d\d)[-/](\d\d)$").struct.unnest()
    first, second = years.cast(pl.Int64, strict=False).drop_nulls()
    if len(first) > 2 and ((first + 1) % 100 == second).all():
        raise ValueError(
            f"times such as {cells[0]!r} seem to be years that span two: write each as one year, "
            "or pass --date-format %Y-%m if they are months"
        )


def _with_octobers(distinct: pl.Series, cells: pl.Series) -> pl.Series:
    """A spreadsheet takes the month 2024.10 for a number, and drops its zero."""
    short = distinct.filter(distinct.str.contains(r"^\d{4}\.1$"))
    if short.is_empty() or distinct.str.contains(r"^\d{4}\.10$").any():
        return distinct
    if distinct.str.contains(r"^\d{4}\.0\d$").any():
        return distinct.replace(short, short + "0")
    for text in short:
        if f"{text}1" in distinct or ((cells == text) & (cells.shift() == f"{text[:5]}9")).any():
            raise ValueError(
                f"{text!r} may be January, or October without its zero: write the months as "
                f"{text[:4]}-01 and {text[:4]}-10"
            )
    return distinct


def _refuse_half_converted(seen: dict[str, dict[str, date]], order: str) -> None:
    """A spreadsheet that expects the other order swaps the dates it can, and leaves the rest."""
    converted = [days[ANY_ORDER] for days in seen.values() if ANY_ORDER in days]
    left = [days[order] for days in seen.values() if order in days]
    if converted and all(d.day <= 12 for d in converted) and all(d.day > 12 for d in left):
        raise ValueError(
            f"dates after the 12th are written {ORDERS[order]}, and the others, such as "
            f"{converted[0]}, are not. A spreadsheet may have swapped their day and month: "
            f"correct them, or pass --date-format {order} if they are right"
        )


def _split(cells: pl.Series) -> pl.DataFrame:
    return cells.str.normalize("NFKC").str.strip_chars().str.extract_groups(MOMENT).struct.unnest()


def _field(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)


def _offset() -> pl.Expr:
    minutes = 60 * _field("zone_hour") + _field("zone_minute")
    signed = pl.when(pl.col("sign") == "-").then(-minutes).otherwise(minutes)
    return pl.duration(minutes=signed.cast(pl.Int64), time_unit="us")


def _time_of_day() -> pl.Expr:
    hour, minute, second = map(_field, ("hour", "minute", "second"))
    half = pl.coalesce("before", pl.col("after").str.to_uppercase())
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * half.is_in(["下午", "PM"]))
    seconds = 60 * (60 * hour + minute) + second
    valid = (hour <= 24) & (minute < 60) & (second < 61)
    return pl.when(valid).then((seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us")))
