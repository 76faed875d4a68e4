"""Loads crafted files, whose checksums are right and whose contents are not, and uses the fits.

    python tests/saved/fuzz.py SECONDS [SEED]

Each file must be refused with a ValueError, or give a fit that works or raises an exception. The
run caps its own memory and the time for each file, and names the file before it tries it.
"""

import contextlib
import faulthandler
import io
import json
import random
import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import greyfast as gf
from greyfast.saving import archive

FILES = sorted((Path(__file__).parent / f"v{archive.VERSION}").glob("*.npz"))

WHOLE = [-(2**63), -(2**62), -1, 0, 1, 2, 3, 7, 64, 255, 10**4, 10**6, 2**31, 2**40, 2**63 - 1]
REAL = [np.nan, np.inf, -np.inf, 0.0, -1.0, 0.5, 1e-320, 1e-300, 1e15, 1e308, -1e308]
OTHERS = [None, True, False, "", "../../x", "S999999999", 2**80, 1e300, 1e-300, [], {}, [[0]]]


def read_tree(path):
    with np.load(path) as members:
        return json.loads(
            members["fit.json"],
            object_hook=lambda tree: members[tree["$array"]] if "$array" in tree else tree,
        )


def places(node):
    """Each entry of a tree, as its holder and its key."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def spoil_array(array, chance):
    match chance.randrange(8):
        case 0:
            shape = [max(0, size + chance.choice([-size, -1, 0, 1, size])) for size in array.shape]
            return np.resize(array, shape)
        case 1:
            return chance.choice([array.ravel(), array[None], array.T, array[::-1]])
        case 2:
            return array.astype(chance.choice(["u1", "i4", "i8", "u8", "f4", "f8", "?", "M8[s]"]))
    array, extremes = array.copy(), REAL if array.dtype.kind == "f" else WHOLE
    flat = array.reshape(-1)
    for _ in range(chance.choice([1, 2, flat.size]) if flat.size else 0):
        flat[chance.randrange(flat.size)] = np.array(chance.choice(extremes)).astype(flat.dtype)
    return array


def spoil(tree, donors, chance):
    entries = list(places(tree))
    arrays = [entry for entry in entries if isinstance(entry[0][entry[1]], np.ndarray)]
    holder, key = chance.choice(arrays if arrays and chance.random() < 0.4 else entries)
    roll = chance.random()
    if roll < 0.03:
        del holder[key]
    elif roll < 0.3 and key in donors:  # the like-named entry of another file
        path, index = chance.choice(donors[key])
        source, name = list(places(read_tree(path)))[index]
        holder[key] = source[name]
    elif isinstance(holder[key], np.ndarray):
        holder[key] = spoil_array(holder[key], chance)
    else:
        holder[key] = chance.choice(WHOLE if type(holder[key]) is int else OTHERS + WHOLE)


def uses(fit):
    names = "status", "params", "limit", "fitted", "weights", "history", "influence", "members"
    yield from (lambda name=name: getattr(fit, name) for name in (*names, "inputs", "search"))
    yield lambda: (repr(fit), str(fit))
    if isinstance(fit, gf.Fit | gf.FrameFit):
        yield from (fit.predict, fit.diagnostics, lambda: fit.predict(at=[3, 40]))
        yield lambda: fit.interval(3) if isinstance(fit, gf.Fit) else fit.predict(3, level=80)
    else:
        yield lambda: fit.predict(np.ones((9, fit.scaling.x_gain.shape[-1])))


def attempt(path):
    """Whether the file was taken for a fit."""
    try:
        fit = gf.load(path)
    except ValueError:
        return False
    for use in uses(fit):
        try:
            use()
        except MemoryError:
            raise
        except Exception:
            continue
    return True


def run(seconds, seed):
    donors = {}
    for path in FILES:
        for index, (_, key) in enumerate(places(read_tree(path))):
            donors.setdefault(key, []).append((path, index))
    tried, loaded, end = 0, 0, time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        while time.monotonic() < end or tried < 100:
            chance = random.Random(seed + tried)
            tree = read_tree(source := chance.choice(FILES))
            for _ in range(chance.choice([1, 1, 2, 3])):
                spoil(tree, donors, chance)
            archive.write(Path(folder, "fit.npz"), tree)
            print(f"seed {seed + tried}, from {source.name}", file=sys.stderr, flush=True)
            faulthandler.dump_traceback_later(120, exit=True)  # numba may have to compile
            loaded += attempt(Path(folder, "fit.npz"))
            tried += 1
    faulthandler.cancel_dump_traceback_later()
    print(f"{tried} files tried, {loaded} loaded")


if __name__ == "__main__":
    faulthandler.enable()
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    run(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0)
