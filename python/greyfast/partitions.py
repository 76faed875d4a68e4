"""What a call holds back when it sees only a part of a large file or a distributed table."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import NamedTuple


class Vote(NamedTuple):
    """How far some series go towards a fault that is the caller's if enough series share it."""

    fault: str
    margin: float  # the series that have it, less the number that would be enough
    message: str  # empty if none has it


class Part(NamedTuple):
    """Holds what a call would warn of or refuse, when it sees only a part of the user's table."""

    warnings: list[str]
    votes: list[Vote]
    advice: list[tuple[int, int, Sequence[object]]] | None = None  # its flag, count and first ids


current_part: ContextVar[Part | None] = ContextVar("greyfast_part", default=None)


def refuse_if_common(fault: str, count: int, enough: float, explain: Callable[[], str]) -> None:
    """Raises if `count` series with a fault are enough to show that the call itself is wrong."""
    if part := current_part.get():
        part.votes.append(Vote(fault, count - enough, explain() if count else ""))
    elif count and count >= enough:
        raise ValueError(explain())


def count_votes(votes: Iterable[Vote]) -> None:
    """Raises what a local call on all the partitions' series would."""
    if message := refusal(votes):
        raise ValueError(message)


def refusal(votes: Iterable[Vote]) -> str:
    margins: dict[str, float] = {}
    messages: dict[str, str] = {}
    for fault, margin, message in votes:
        margins[fault] = margins.get(fault, 0) + margin
        messages[fault] = messages.get(fault) or message
    return next((text for fault, text in messages.items() if text and margins[fault] >= 0), "")
