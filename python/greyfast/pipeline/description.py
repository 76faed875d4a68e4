"""How a model prints itself."""

from dataclasses import fields
from typing import Any


class Described:
    """A dataclass that prints as the call that makes it, without the options at their defaults."""

    def __repr__(self: Any) -> str:
        shown = [
            f"{option.name}={value!r}"
            for option in sorted(fields(self), key=lambda option: bool(option.kw_only))
            if (value := getattr(self, option.name)) != option.default
        ]
        return f"{type(self).__name__}({', '.join(shown)})"
