"""The container: a zip of JSON and .npy files, none of them compressed."""

import io
import json
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.lib import format as npy

from greyfast.atomic import replacing
from greyfast.limits import MAX_CELLS
from greyfast.panel import Array
from greyfast.record import Record, Tree
from greyfast.saving import upgrades

T = TypeVar("T")
FilePath = str | os.PathLike[str]

# Step i rewrites a tree of version i + 1, in place, as the next version would have saved it.
UPGRADES: tuple[Callable[[Tree], None], ...] = (upgrades.to_format_2,)
VERSION = len(UPGRADES) + 1

_LABEL, _CONTENTS = "greyfast.json", "fit.json"


def write(path: FilePath, tree: Tree) -> None:
    arrays: dict[str, Array] = {}

    def set_aside(array: Array) -> dict[str, str]:
        name = f"{len(arrays)}.npy"
        arrays[name] = np.ascontiguousarray(array)
        return {"$array": name}

    contents = json.dumps(tree, default=set_aside, allow_nan=False)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        # A bare ZipInfo has a fixed date, so one fit always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_LABEL), json.dumps({"version": VERSION}))
        archive.writestr(zipfile.ZipInfo(_CONTENTS), contents)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                npy.write_array(member, array, (1, 0), allow_pickle=False)


def read(path: FilePath, build: Callable[[Record], T]) -> T:
    """What `build` makes of the file's tree, brought up to the current version."""
    name = os.fspath(path)
    with open(path, "rb") as file:
        with _refusing(f"{name} is not a saved greyfast fit, or is damaged"):
            members = _Members(file)
            version = Record(json.loads(members.take(_LABEL)), _LABEL).integer("version", 1, 2**63)
        if version > VERSION:
            raise ValueError(
                f"{name} was saved in format {version} by a newer greyfast, and this one reads "
                f"formats up to {VERSION}: upgrade greyfast"
            )
        with _refusing(f"{name} is damaged"):
            record = Record(json.loads(members.take(_CONTENTS), object_hook=members.resolve))
            for upgrade in UPGRADES[version - 1 :]:
                upgrade(record.tree)
            return build(record)


class Unavailable(ValueError):
    """The file may be sound, but names something that this installation lacks."""


@contextmanager
def _refusing(verdict: str) -> Iterator[None]:
    """zipfile, json and the table libraries each have many ways to object to bad input."""
    try:
        yield
    except (Unavailable, ImportError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"{verdict}: {error}") from error


class _Members:
    """Gives each member once, with its checksum verified, so all of them fit in the file's size."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._archive = zipfile.ZipFile(file)
        listed = self._archive.infolist()
        if any(member.compress_type != zipfile.ZIP_STORED for member in listed):
            raise ValueError("it is a compressed archive")
        if sum(member.compress_size for member in listed) > os.fstat(file.fileno()).st_size:
            raise ValueError("it lists more than it holds")
        self._unread = {member.filename: member for member in listed}

    def take(self, name: str) -> bytes:
        if name not in self._unread:
            raise ValueError(f"it lacks {name}")
        return self._archive.read(self._unread.pop(name))

    def resolve(self, tree: Tree) -> Any:
        return _read_array(self.take(tree["$array"])) if "$array" in tree else tree


def _read_array(raw: bytes) -> Array:
    """numpy's own reader would allocate whatever size the header claims."""
    stream = io.BytesIO(raw)
    npy.read_magic(stream)
    shape, fortran, dtype = npy.read_array_header_1_0(stream)
    plain = dtype.kind in "biufcMm" and dtype.isnative and not fortran
    if not (plain and all(0 <= size <= MAX_CELLS for size in shape)):
        raise ValueError(f"it holds an array of type {dtype} and shape {shape}")
    return np.frombuffer(raw, dtype, offset=stream.tell()).reshape(shape).copy()
