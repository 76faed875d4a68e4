"""The C library's forecasts and statuses are Python's."""

import c_library as c
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import SETTLEMENT, growing

import greyfast as gf

pytestmark = [
    pytest.mark.usefixtures("simd"),
    pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning"),
]

GREY = [
    *((name, {}) for name in c.GREY_KINDS[:-2]),
    ("GM11", {"alpha": 0.3}),
    ("GM11", {"accumulated": True}),
    ("DGM11", {"accumulated": True}),
    ("Verhulst", {"accumulated": False}),
    ("NGBM11", {"power": 0.4}),
    ("FGM11", {"order": 0.5}),
    ("NeuralGM11", {"learning_rate": 0.1, "epochs": 3}),
]
every_grey_model = pytest.mark.parametrize(("name", "options"), GREY, ids=str)

NAN = np.nan
HARD = [
    *([], [1], [1, 2, 3], [100] * 5, [0] * 4, [40, 0, 0, 0], [1, 2, 3, 3, 2], [NAN] * 6),
    *([0.1, 0.1, 0.1, 0.1, 9], [1.3, -0.4, 0.7, -1.7, 2.1, -1.9], [1, 2, np.inf, 4, 5]),
    *([-np.inf, 1], [1, NAN, NAN, 4, 5], [-3, -4, -5, -6, -7], [1e9, 3.278, 3.337, 3.39, 3.679]),
    *(SETTLEMENT * 1e-300, SETTLEMENT * 1e300, 2.0 ** np.arange(1010, 1023)),
]


def ragged(count, seed=0, shortest=2):
    lengths = np.random.default_rng(seed).integers(shortest, 31, count)
    return [row[:n] for row, n in zip(growing(count, 30, seed), lengths, strict=True)]


def gappy(y):
    random = np.random.default_rng(1)
    return [np.where(random.random(len(row)) < 0.12, NAN, row) for row in y]


def times(y, steps):
    random = np.random.default_rng(2)
    return [2000 + np.cumsum(random.choice(steps, len(row))) for row in y]


def uneven_times(y):
    return times(y, np.sqrt([1, 2, 3, 5, 7, 11, 13, 17]) + np.pi)


def skipping_times(y):
    """Quarters, with the third left out."""
    return [np.delete(np.arange(len(row) + 1), min(2, len(row))) / 4 for row in y]


every_irregularity = pytest.mark.parametrize(
    ("prepare", "clock"),
    [(gappy, None), (list, uneven_times), (list, skipping_times), (gappy, skipping_times)],
)


def check(ours, python, rtol=0):
    assert_array_equal(ours[1], np.array(python[1]))
    assert_allclose(ours[0], python[0], rtol=rtol)


@every_grey_model
@pytest.mark.parametrize("y", [growing(1, 5), growing(1001, 12), ragged(500), HARD], ids=len)
def test_grey_models_agree_to_the_bit(name, options, y):
    python = getattr(gf, name)(**options).forecast(y, 7, return_status=True)
    check(c.with_grey(c.grey(name, **options), y, 7), python)


@every_grey_model
@every_irregularity
def test_missing_readings_and_times(name, options, prepare, clock):
    y = prepare(ragged(400))
    t = clock and clock(y)
    python = getattr(gf, name)(**options).forecast(y, 4, t=t, return_status=True)
    check(c.with_grey(c.grey(name, **options), y, 4, t), python, rtol=1e-12)


@pytest.mark.parametrize("season", [1, 4, 12])
@every_irregularity
def test_autogrey_agrees_to_the_bit(season, prepare, clock):
    seasonal = [row * (2 + np.sin(np.arange(len(row)) * np.pi / 2)) for row in ragged(200, 1)]
    y = prepare([*ragged(200, shortest=1), *seasonal]) + ([] if clock else HARD)
    t = clock and clock(y)
    python = gf.AutoGrey(season).forecast(y, 5, t=t, return_status=True)
    check(c.with_auto(season, y, 5, t), python)


def test_autogrey_may_follow_a_line_a_long_way():
    values, status = c.with_auto(1, [[1, 2, NAN, 4, 5, 6]], 1000)
    check((values, status), (gf.AutoGrey().forecast([[1, 2, NAN, 4, 5, 6]], 1000), ["ok"]))
    assert values[0, -1] > 60


def test_a_published_forecast():
    values, _ = c.with_grey(c.grey("GM11"), [[2.874, 3.278, 3.337, 3.39, 3.679]], 2)
    assert_allclose(values, [[3.7507, 3.8928]], atol=5e-5)


def test_a_batch_of_many_pieces_is_the_same_on_any_number_of_threads(simd):
    y = growing(100_000, 12)
    y[::2, 5] = NAN
    python = gf.GM11().forecast(y, 3, return_status=True)
    for threads in (1, 3):
        c.configure(threads, simd.encode())
        check(c.with_grey(c.grey("GM11"), y, 3), python)


@pytest.mark.parametrize(
    ("y", "t", "status"),
    [
        ([1, 2, 3, 4, 5], [1, 2, 3, 3, 4], "bad_times"),
        ([1, 2, 3, 4, 5], [1, 2, 4, 3, 5], "bad_times"),
        ([1, 2, 3, 4, 5], [1, 2, NAN, 4, 5], "bad_times"),
        ([1, 2, 3, 4, 5], [-1e308, 1, 2, 3, 1e308], "bad_times"),
        ([1, 2, NAN, 4, 5], [0, 1.3, 2, 4.7, 5], "not_finite"),
        ([1, 2, 3, 4] + [NAN] * 9_999, range(10_003), "too_far"),
    ],
)
def test_a_series_with_unusable_times_fails_alone(y, t, status):
    values, statuses = c.with_grey(c.grey("GM11"), [y, SETTLEMENT], 2, [t, range(13)])
    assert statuses.tolist() == [status, "ok"]
    assert_array_equal(values, [[NAN, NAN], gf.GM11().forecast(SETTLEMENT, 2)])


@pytest.mark.parametrize("missing", [False, True])
def test_offsets_may_start_inside_the_values(missing):
    y = gappy(ragged(50)) if missing else ragged(50)
    series = c.series(y)
    series.offsets, series.count = series.offsets + 8 * 10, 40
    values, status = np.empty((40, 3)), np.empty(40, np.uint8)
    c.forecast_grey(c.grey("DGM11"), series, 3, c.address(values), c.address(status))
    assert_array_equal(values, gf.DGM11().forecast(y[10:], 3))


@pytest.mark.parametrize("clock", [None, uneven_times, skipping_times])
@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize(
    ("model", "options"),
    [(gf.GM1N(), {}), (gf.GMC1N(), {}), (gf.GMC1N("midpoint"), {"midpoint": 1})],
    ids=str,
)
def test_models_with_drivers(model, options, width, clock):
    y, random = ragged(200), np.random.default_rng(3)
    y = y if clock is uneven_times else gappy(y)
    X = [random.uniform(1, 2, (len(row), width)) for row in y]
    future = random.uniform(1, 2, (200, 3, width))
    X[0][0], X[1][len(X[1]) // 2], X[2][:], future[3, -1], X[4][1] = NAN, NAN, 1, NAN, np.inf
    t = clock and clock(y)
    python = model.forecast(y, 3, t=t, X=X, X_future=future, return_status=True)
    check(c.with_drivers(c.grey(model.name, **options), y, X, future, t), python, rtol=1e-12)
    assert {"ok", "too_short", "missing_driver"} <= set(python[1])


@pytest.mark.parametrize("clock", [None, uneven_times])
@pytest.mark.parametrize(
    ("base", "network", "options", "lags", "difference"),
    [
        ("GM11", "GABP", {}, 5, 0),
        ("GM11", "GABP", {"generations": 5, "epochs": 20}, 1, 2),
        ("Verhulst", "GABP", {"generations": 5, "epochs": 20, "restarts": 2}, 3, 1),
        ("DGM11", "BP", {"epochs": 5}, 2, 0),
    ],
    ids=str,
)
def test_the_hybrid(base, network, options, lags, difference, clock):
    y = ragged(60) if clock else [*gappy(ragged(60)), *HARD]
    t = clock and clock(y)
    correction = gf.Lagged(getattr(gf, network)(**options), lags, difference)
    python = gf.Hybrid(getattr(gf, base)(), correction).forecast(y, 4, t=t, return_status=True)
    ours = c.with_hybrid(c.grey(base), c.network(network, lags, **options), y, 4, t, difference)
    check(ours, python, rtol=1e-9)


def test_the_hybrid_reports_training_that_diverges():
    network = c.network("GABP", 3, generations=0, learning_rate=50)
    values, status = c.with_hybrid(c.grey("GM11"), network, [SETTLEMENT], 2)
    assert (status.tolist(), np.isnan(values).all()) == (["diverged"], True)
