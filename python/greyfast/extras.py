"""Tells users which extra to install when an optional package is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wraps the imports that only work with that extra installed."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is missing. It comes with greyfast's {extra!r} extra: in greyfast's "
            f'source folder, run pip install ".[{extra}]"',
            name=error.name,
        ) from None
