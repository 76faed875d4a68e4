import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")


def test_whole_orders_are_running_sums_and_differences():
    y = np.array([[1, 2, 3, 4], [5, 0, -1, 2]])
    assert_array_equal(gf.ago(y), y.cumsum(axis=1))
    assert_array_equal(gf.ago(y[0], order=2), [1, 4, 10, 20])
    assert_array_equal(gf.ago(y, order=0), y)
    assert_array_equal(gf.iago([1, 3, 6, 10]), [1, 2, 3, 4])


def test_fractional_order_has_binomial_weights():
    assert_allclose(gf.ago([1, 0, 0, 0], 0.5), [1, 1 / 2, 3 / 8, 5 / 16])
    assert_allclose(gf.ago([1, 0, 0, 0], 1.5), [1, 3 / 2, 15 / 8, 35 / 16])


def test_ragged_input_gives_a_list():
    result = gf.ago([[1, 2], [], [1, 1, 1]])
    assert [row.tolist() for row in result] == [[1, 3], [], [1, 2, 3]]
    assert result[-1].tolist() == result[1:][1].tolist() == [1, 2, 3]


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=20), st.floats(0, 3))
def test_iago_undoes_ago(y, order):
    assert_allclose(gf.iago(gf.ago(y, order), order), y, atol=1e-8)


X = np.array([36.5, 54.3, 80.1, 109.8, 143.2])
TAILS = [X[k:] for k in range(5)]
MEANS = np.array([tail.mean() for tail in TAILS])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, MEANS),
        ({"order": 2}, [MEANS[k:].mean() for k in range(5)]),
        ({"weight": X}, [np.average(tail, weights=tail) for tail in TAILS]),
        ({"kind": "variable", "weight": 0.2}, 0.2 * X[-1] + 0.8 * X),
        ({"kind": "geometric"}, [tail.prod() ** (1 / len(tail)) for tail in TAILS]),
        ({"kind": "strengthening"}, X**2 / MEANS),
        ({"kind": "general", "exponent": -0.5}, np.sqrt(X * MEANS)),
    ],
)
def test_buffer_operators(options, expected):
    assert_allclose(gf.buffer(X, **options), expected)
    assert_allclose(gf.buffer([X, 2 * X], **options)[1], 2 * np.array(expected))


def test_a_buffer_passes_over_missing_readings():
    result = gf.buffer([[1, np.nan, 3], [], [2, 4]])
    assert_array_equal(np.concatenate(result), [2, np.nan, 3, 3, 4])


def test_dengs_degree_by_hand():
    degrees = gf.relational_degree([1, 2, 3], [[1, 2, 3], [1, 3, 5]], normalize="none")
    assert_allclose(degrees, [1, (1 + 1 / 2 + 1 / 3) / 3])
    for normalize in "mean", "initial", "minmax":
        assert gf.relational_degree(X, 0.1 * X, normalize=normalize) == pytest.approx(1)


def test_area_degrees_by_hand():
    absolute, relative = (1 + 2 + 4) / (1 + 2 + 4 + 2), 1
    for kind, expected in ("absolute", absolute), ("relative", relative), ("synthetic", 8 / 9):
        assert gf.relational_degree([1, 2, 3], [2, 4, 6], kind) == pytest.approx(expected)


def test_relational_degrees_in_batch():
    data = np.random.default_rng(0).uniform(1, 2, (3, 5, 8))
    expected = [gf.relational_degree(each[0], each[1:]) for each in data]
    assert_allclose(gf.relational_degree(data[:, 0], data[:, 1:]), expected)
    with pytest.raises(ValueError, match="first value, which is 0"):
        gf.relational_degree([0, 1], [[1, 2]], "relative")
