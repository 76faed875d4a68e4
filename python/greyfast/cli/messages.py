"""How the command speaks to people and to scripts."""

import re
import sys
from enum import IntEnum


class Exit(IntEnum):
    """The command's exit codes."""

    SUCCESS = 0
    ERROR = 2  # as for a mistake in the arguments
    SOME_FAILED = 3
    SOME_WILD = 4
    INTERRUPTED = 130
    CLOSED_PIPE = 141


_OPTIONS = {
    r'duplicates="mean", "first" or "last"': "--duplicates mean, first or last",
    r"\bthe horizon h\b": "--horizon",
    r"\bpass X_(df|cols)=": "name them with --driver",
    r"\bX_(df|cols)=": "--driver",
    r"\bX_df\b": "the file",
    r"\bn_windows\b": "--windows",
    r"\bstep_size\b": "--step",
    r"\b(at|freq|level|fallback)=": r"--\1 ",
    r"(?<![-'\w])freq\b(?!')": "--freq",
}


def in_options(message: str) -> str:
    """The library's messages name Python's keywords."""
    for keyword, option in _OPTIONS.items():
        message = re.sub(keyword, option, message)
    return re.sub(r"(--\w+)  ", r"\1 ", message)


def say(message: object) -> None:
    print(message, file=sys.stderr)
