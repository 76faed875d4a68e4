"""Times every forecaster through every Python interface, and ranks the slow corners.

Usage: python benchmarks/survey.py [cpp | numba] [MODEL ...]
"""

import sys
import time
import tracemalloc
import warnings
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from accuracy import FORECASTERS
from inputs import growing_series, uneven_times, with_gaps

import greyfast as gf

MODELS = {"AutoGrey": gf.AutoGrey(), **FORECASTERS}
BUDGET = 0.05  # seconds: a model gets no more series than it can forecast in about this long


@cache
def inputs(count, length):
    y, uneven = growing_series(count, length), uneven_times(count, length)
    even = np.broadcast_to(np.arange(length), y.shape)
    return {"clean": (y, even), "gappy": (with_gaps(y), even), "irregular": (y, uneven)}


def call(model, interface, kind, count, length):
    y, t = inputs(count, length)[kind]
    times = t if kind == "irregular" else None
    if interface == "matrix":
        return lambda: model.forecast(y, t=times)
    if interface == "ragged":
        ends = length - np.arange(count) % 2
        y, times = (
            v if v is None else [row[:end] for row, end in zip(v, ends, strict=True)]
            for v in (y, times)
        )
        return lambda: model.forecast(y, t=times)
    dates = np.datetime64("2020-01-01", "us") + t.ravel().astype("m8[D]")
    columns = {"unique_id": np.repeat(np.arange(count), length), "ds": dates, "y": y.ravel()}
    df = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "pyarrow": pa.table}[interface](columns)
    return lambda: gf.forecast(df, model)


def seconds(work):
    """The best of as many runs as fit the budget, and of two at least."""
    times = []
    while len(times) < 2 or (sum(times) < BUDGET and len(times) < 20):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(work):
    """Of the arrays that a call makes. A kernel's scratch is not seen."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def affordable(model, length, most):
    count = 1
    while count < most and seconds(call(model, "matrix", "clean", count, length)) < BUDGET / 5:
        count *= 10
    return count


def interfaces(name, model):
    count, found = affordable(model, 12, 100_000), {}
    for interface in "matrix", "ragged", "pandas", "polars", "pyarrow":
        for kind in "clean", "gappy", "irregular":
            found[interface, kind] = seconds(call(model, interface, kind, count, 12)) / count * 1e9
    lone = [seconds(call(model, each, "clean", 1, 12)) * 1e6 for each in ("matrix", "polars")]
    print(f"{name:<29}{count:>7}", *(f"{ns:>8.0f}" for ns in [*found.values(), *lone]), flush=True)
    return [(ns / found["matrix", "clean"], name, *job) for job, ns in found.items()]


def scaling(name, model):
    """Prints how time and memory grow with each tenfold step in the count and in the length."""

    def growth(sizes):
        works = [call(model, "matrix", "clean", *size) for size in sizes]
        costs = np.array([(seconds(work), peak_memory(work)) for work in works])
        return " ".join(f"{a:5.1f}/{b:<4.1f}" for a, b in costs[1:] / costs[:-1])

    most = 10 * affordable(model, 12, 100_000)
    counts = growth([(most // step, 12) for step in (100, 10, 1) if most >= step])
    sizes = [(8, 10)]
    while sizes[-1][1] < 10_000 and seconds(call(model, "matrix", "clean", *sizes[-1])) < BUDGET:
        sizes.append((8, 10 * sizes[-1][1]))
    print(
        f"{name:<29} series to {most:>9,}: {counts}   length from 10: {growth(sizes)}", flush=True
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", gf.ForecastWarning)
    engine, *names = sys.argv[1:] or ["cpp"]
    chosen = {name: MODELS[name] for name in names or MODELS}
    with gf.config(engine=engine, threads=1):
        print(
            "ns for a series of 12, clean, gappy and irregular, through a matrix, a list, pandas,"
        )
        print("polars and pyarrow; then us for one call on one series, as an array and in polars")
        gaps = [gap for name, model in chosen.items() for gap in interfaces(name, model)]
        print("\nThe widest gaps to the same model on a clean matrix")
        for ratio, *job in sorted(gaps, reverse=True)[:10]:
            print(f"{ratio:6.0f}x", *job)
        print("\nGrowth of time/memory for each tenfold step")
        for name, model in chosen.items():
            scaling(name, model)
