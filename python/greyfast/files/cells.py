"""Tells at a glance what a cell or a column holds. Reading it exactly comes later."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from greyfast.files.days import MOMENT, meanings

MISSING = frozenset(
    {"", "-", "--", "---", "\u2013", "—", "——", "/", "\\", "?", ".", "..", "...", ":"}
    | {"na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "\\n", "缺测", "未测", "无"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv", "#wert!"}
)

# Statistics offices mark a figure as provisional, estimated and so on; and a colon with the reason.
FLAG = r"(\d) ?(?:\*+|[(\[][a-z][)\]])$|(\d) b?c?d?e?f?(?:i?p?|n)r?s?u?z?$|^(:) .{1,4}$"

# With a unit, a cell is a number that is badly written rather than a name.
_NUMBER = re.compile(
    r"[-+\u2212\u2013(]?[$€£¥]?(\d{1,3}([,. '\u2019]\d{3})+([.,]\d*)?|\d+([.,]\d*)?|[.,]\d+|inf)"
    r"(e[-+]?\d+)?[-)]? ?([%€]|[mck]?m)?",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?", re.IGNORECASE)
_MOMENT, _FLAG = re.compile(MOMENT), re.compile(FLAG)


class Kind(Enum):
    """In the order that settles a tied vote."""

    NUMBER = auto()
    DATE = auto()
    CLOCK = auto()  # a time of day
    TEXT = auto()
    EMPTY = auto()


@lru_cache(1 << 17)
def kind_of(cell: str) -> Kind:
    cell = _FLAG.sub(r"\1\2\3", unicodedata.normalize("NFKC", cell).strip())
    if cell.lower() in MISSING:
        return Kind.EMPTY
    if len(cell) > 60:
        return Kind.TEXT
    if _NUMBER.fullmatch(cell):
        return Kind.NUMBER
    if _CLOCK.fullmatch(cell):
        return Kind.CLOCK
    moment = _MOMENT.match(cell)
    return Kind.DATE if moment and meanings(moment["day"]) else Kind.TEXT


def usual_kind(kinds: Iterable[Kind]) -> Kind:
    """A few bad cells must not hide a column, because then they would pass unreported."""
    votes: list[Kind] = [kind for kind in kinds if kind is not Kind.EMPTY]
    return max(Kind, key=votes.count) if votes else Kind.EMPTY
