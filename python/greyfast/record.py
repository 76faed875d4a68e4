"""Checked access to what a file holds."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, TypeVar, final

import numpy as np
from numpy.typing import DTypeLike

from greyfast.panel import Array

T = TypeVar("T")

# Names lead to JSON's values, to arrays and to further trees.
Tree = dict[str, Any]


@final
class Record:
    """A tree from a file. Each method raises ValueError unless the entry is as it asks."""

    def __init__(self, tree: object, place: str = "fit") -> None:
        if not isinstance(tree, dict):
            raise ValueError(f"{place} is not a group of entries")
        self.tree: Tree = tree
        self._place = place

    def __getitem__(self, name: str) -> Any:
        self.require(name in self.tree, name, "is missing")
        return self.tree[name]

    def require(self, holds: object, name: str, fault: str = "does not fit the rest") -> None:
        if not holds:
            raise ValueError(f"{self._place}.{name} {fault}")

    def part(self, name: str) -> Record:
        return Record(self[name], f"{self._place}.{name}")

    def optional(self, name: str) -> Record | None:
        return None if self[name] is None else self.part(name)

    def parts(self, name: str) -> list[Record]:
        trees = enumerate(self.value(name, list))
        return [Record(tree, f"{self._place}.{name}[{i}]") for i, tree in trees]

    def value(self, name: str, kind: type[T]) -> T:
        value: T = self[name]
        self.require(type(value) is kind, name, f"is not of type {kind.__name__}")
        return value

    def integer(self, name: str, low: int, high: int) -> int:
        value = self.value(name, int)
        self.require(low <= value <= high, name, f"is not from {low:,} to {high:,}")
        return value

    def choice(self, name: str, choices: Collection[T]) -> T:
        value: T = self[name]
        known = isinstance(value, str | None) and value in choices
        self.require(known, name, f"is not one of {', '.join(map(repr, choices))}")
        return value

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> Array:
        """None in `shape` allows any size."""
        array = self.value(name, np.ndarray)
        self.require(array.dtype == dtype, name, f"is not of type {np.dtype(dtype)}")
        fits = array.ndim == len(shape) and all(
            wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
        )
        self.require(fits, name, f"is shaped {array.shape}, not {shape}")
        return array

    def indices(self, name: str, dtype: DTypeLike, end: int, *shape: int | None) -> Array:
        """An array of whole numbers from 0 up to, but not including, `end`."""
        array = self.array(name, dtype, *shape)
        within = array.size == 0 or (array.min() >= 0 and array.max() < end)
        self.require(within, name, "is out of range")
        return array
