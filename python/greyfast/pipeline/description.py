"""How a model prints itself."""

from dataclasses import fields
from typing import Any


def describe(model: Any) -> str:
    """The call that makes `model`, without the options that are at their defaults."""
    shown = [
        f"{option.name}={value!r}"
        for option in sorted(fields(model), key=lambda option: bool(option.kw_only))
        if (value := getattr(model, option.name)) != option.default
    ]
    return f"{type(model).__name__}({', '.join(shown)})"
