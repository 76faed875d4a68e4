"""Reads numbers that are written with a decimal point or a decimal comma."""

from collections.abc import Callable, Iterator

import polars as pl

from greyfast.files.cells import FLAG, MISSING
from greyfast.files.options import Options, listed

_EITHER_WAY = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*$"


class Numbers:
    """Only a cell such as 1,234 depends on the decimal mark, so the mark is sought only for one.

    Args:
        scan: Goes through all the cells from the start of the file.
        separator: That of a text file, or "" if it has one column; None for other formats, whose
            own numbers always have a point.
    """

    def __init__(
        self, scan: Callable[[], Iterator[pl.Series]], separator: str | None, options: Options
    ) -> None:
        self._scan, self._separator, self._mark = scan, separator, options.decimal
        self._markers = listed(options.missing)
        self.saw_commas = self.saw_flags = False

    def read(self, cells: pl.Series) -> pl.Series:
        """Null where a cell is missing or is not a number."""
        if self._markers and cells.dtype == pl.String:  # such as -999,9, which is not a float
            cells = cells.set(cells.is_in(self._markers), None)
        numbers = cells.cast(pl.Float64, strict=False)
        if cells.dtype == pl.String and not self._are_plain(cells, numbers):
            self.saw_flags |= bool(cells.filter(numbers.is_null()).str.contains(FLAG).any())
            point, comma = self._both_ways(cells)
            if self._mark is None and (unclear := cells.filter(point != comma)).len():
                self._mark = self._settle(unclear[0])
            first, second = (comma, point) if self._mark == "," else (point, comma)
            numbers = first.fill_null(second).fill_null(numbers)
            self.saw_commas |= bool(((numbers == comma) & numbers.ne_missing(point)).any())
        if self._markers:
            markers = pl.Series(self._markers).cast(pl.Float64, strict=False).drop_nulls()
            numbers = numbers.set(numbers.is_in(markers.to_list()), None)
        return numbers

    def unreadable(self, cells: pl.Series, numbers: pl.Series) -> pl.Series:
        """The places of the cells that are neither numbers nor marks of a missing reading."""
        if cells.dtype != pl.String or numbers.null_count() == cells.null_count():
            return pl.Series(dtype=pl.UInt32)
        places = (numbers.is_null() & cells.is_not_null()).arg_true()
        left = cells.gather(places)
        return places.filter(~self.are_missing(left) & self._both_ways(left)[0].is_null())

    def are_missing(self, cells: pl.Series) -> pl.Series:
        """Whether each text is blank, or a mark of a missing reading."""
        markers = [*MISSING, *(marker.lower() for marker in self._markers)]
        lowered = _unflagged(cells.fill_null("").str.strip_chars()).str.to_lowercase()
        return lowered.is_in(markers) | lowered.str.normalize("NFKC").is_in(markers)

    def _are_plain(self, cells: pl.Series, numbers: pl.Series) -> bool:
        if numbers.null_count() > cells.null_count():
            return False
        return self._mark == "." or not cells.str.contains(_EITHER_WAY).any()

    def _both_ways(self, cells: pl.Series) -> tuple[pl.Series, pl.Series]:
        text = (
            _unflagged(cells)
            .str.normalize("NFKC")
            .str.replace_many(["\u2212", "\u2013", "\u2019"], ["-", "-", "'"])
            .str.replace_all(r"[$€£¥%]", "")
            .str.strip_chars()
            .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-${1}${2}")
        )
        scale = 1 + 99 * cells.str.contains("[%\uff05]").cast(pl.Float64)
        point, comma = _with_mark(text, ".", ",") / scale, _with_mark(text, ",", ".") / scale
        if self._separator is None:
            comma = comma.set(cells.cast(pl.Float64, strict=False).is_not_null(), None)
        return point, comma

    def _settle(self, example: str) -> str:
        hundreds = False  # 987 beside 1,234 hints that the mark is for thousands
        for cells in self._scan():
            if self._separator is None:
                cells = cells.filter(cells.cast(pl.Float64, strict=False).is_null())
            point, comma = (numbers.is_not_null() for numbers in self._both_ways(cells))
            only_point, only_comma = (point & ~comma).any(), (comma & ~point).any()
            if only_point != only_comma:
                return "." if only_point else ","
            if only_point:
                break
            hundreds |= bool(cells.str.contains(r"^-?\d{3}$").any())
        else:
            if mark := _customary_mark("," in example, self._separator, hundreds):
                return mark
        raise ValueError(
            f"{example!r} may have three decimals or be in the thousands, and the rest of the file "
            "does not settle it: give the decimal mark with --decimal . or --decimal ,"
        )


def _unflagged(cells: pl.Series) -> pl.Series:
    return cells.str.replace(FLAG, "${1}${2}${3}")


def _customary_mark(has_comma: bool, separator: str | None, hundreds: bool) -> str | None:
    """Spreadsheets separate by semicolons where the comma is the decimal mark."""
    if not has_comma:
        return "." if separator == "," or not (separator == ";" or hundreds) else None
    if hundreds:
        return "." if separator == "," else None
    return "," if separator == ";" else None


def _with_mark(text: pl.Series, mark: str, grouping: str) -> pl.Series:
    whole = rf"[1-9]\d{{0,2}}([{grouping} ']\d{{3}})+|\d*"
    valid = text.str.contains(rf"^[+-]?({whole})([{mark}]\d*)?([eE][+-]?\d+)?$")
    bare = text.str.replace_many([grouping, " ", "'", mark], ["", "", "", "."])
    return bare.cast(pl.Float64, strict=False).set(~valid, None)
