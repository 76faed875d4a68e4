"""Runs a job at each documented limit, in a process with a cap on its memory and time.

Usage: python benchmarks/limits.py [NAME ...]
"""

import resource
import subprocess
import sys
import time
import warnings

import numpy as np
import polars as pl

import greyfast as gf

GIGABYTES, SECONDS = 8, 60
random = np.random.default_rng(0)


def series(*shape):
    return 1000 + random.normal(0.01, 0.1, shape).cumsum(axis=-1)


def learn(model, rows=20, inputs=2):
    X = random.normal(size=(rows, inputs))
    return model.fit(X, np.sin(X[:, 0])).predict(X)


def long_table(length):
    return pl.DataFrame({"unique_id": 0, "ds": np.arange(length), "y": series(length)})


LONGEST = 10_000_000
JOBS = {
    "horizon": lambda: gf.AutoGrey().forecast(series(1000, 12), 10_000, level=95)[0],
    "horizon, Rolling": lambda: gf.Rolling(gf.Drift()).forecast(series(100, 12), 10_000),
    "horizon, Lagged": lambda: gf.Lagged(gf.BP(), 2).forecast(series(10, 12), 10_000),
    "length, GM11": lambda: gf.GM11().fit(series(LONGEST)).diagnostics()["mape"],
    "length, AutoGrey": lambda: gf.AutoGrey().forecast(series(LONGEST), level=95)[0],
    "length, GM21": lambda: gf.GM21().forecast(series(LONGEST), fallback=gf.Naive()),
    "length, Hyperbolic": lambda: gf.Hyperbolic().forecast(np.sqrt(np.arange(LONGEST))),
    "length, Markov": lambda: gf.Hybrid(gf.GM11(), gf.Markov()).forecast(series(LONGEST)),
    "length, intervals": lambda: gf.Drift().forecast(series(LONGEST), level=95)[0],
    "length, FGM11": lambda: gf.FGM11().forecast(series(10_000)),
    "length, fractional ago": lambda: gf.ago(series(100_000), 0.5),
    "season": lambda: gf.AutoGrey(100_000).forecast(series(LONGEST)),
    "windows": lambda: gf.cross_validate(long_table(10_020), n_windows=10_000)["AutoGrey"],
    "levels": lambda: gf.AutoGrey().forecast(series(10_000, 12), level=np.linspace(1, 99, 100))[1],
    "drivers": lambda: gf.GMC1N().fit(series(1000), X=random.random((1000, 64))).params["b"],
    "harmonics": lambda: gf.Hybrid(gf.Naive(), gf.Fourier(900, 250)).forecast(series(49_000)),
    "breaks": lambda: gf.Hybrid(gf.GM11(), gf.Markov(np.linspace(-0.5, 0.5, 100))).forecast(
        series(100, 12), 100
    ),
    "order": lambda: gf.ago(series(1000), 100),
    "lags": lambda: gf.Lagged(gf.BP(2, epochs=1), 10_000).forecast(series(11_000)),
    "layers": lambda: learn(gf.BP((4,) * 16)),
    "weights": lambda: learn(gf.BP((990, 990), epochs=100)),
    "weights, lm": lambda: learn(gf.BP(499, trainer="lm", epochs=3), rows=2000),
    "inputs, GMDH": lambda: learn(gf.GMDH(), 100, 1000),
    "inputs, combinatorial": lambda: learn(gf.GMDH("combinatorial"), 100, 24),
    "epochs": lambda: learn(gf.BP(2, trainer="sgd", epochs=10**8, goal=0), rows=2),
    "restarts": lambda: learn(gf.BP(restarts=1000)),
    "genes": lambda: learn(gf.GABP(2499, population=10_000, generations=2, epochs=0)),
    "generations": lambda: learn(gf.GABP(2, population=8, generations=10**6, epochs=0, goal=0)),
}


def run(name):
    resource.setrlimit(resource.RLIMIT_AS, (GIGABYTES << 30, GIGABYTES << 30))
    warnings.simplefilter("ignore", gf.ForecastWarning)
    start = time.perf_counter()
    assert np.isfinite(np.asarray(JOBS[name]())).all()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{name:<26}{time.perf_counter() - start:6.1f} s{peak / 2**20:6.1f} GB")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        run(sys.argv[1])
    else:
        commands = ([sys.executable, __file__, name] for name in sys.argv[1:] or JOBS)
        sys.exit(sum(subprocess.run(each, timeout=SECONDS).returncode != 0 for each in commands))
