"""What a user can say about a file. None leaves it to be found."""

from collections.abc import Sequence
from dataclasses import dataclass

from greyfast.limits import check_choice, check_integer

NONE = "none"  # for the id or the time: the table has no such column
ALL = "all"  # for the sheet
Choice = str | int | Sequence[str | int]  # columns, by name or by number from 1


@dataclass(frozen=True, kw_only=True)
class Options:
    id: Choice = ()
    time: Choice = ()
    value: Choice = ()
    driver: Choice = ()
    across: bool = False
    header: bool | None = None
    skip: int = 0
    sheet: Choice | None = None
    join: bool = False
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    missing: str | Sequence[str] = ()
    since: object = None

    def __post_init__(self) -> None:
        check_choice("--decimal", self.decimal, (None, ".", ","))
        check_integer("--skip", self.skip, 0, 1_000_000)


def listed(choice: Choice) -> list[str]:
    return [str(choice)] if isinstance(choice, str | int) else list(map(str, choice))
