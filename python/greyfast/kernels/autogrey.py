"""The kernels of AutoGrey; see cpp/autogrey, and spec.hpp there for these tuples."""

import math
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greyfast.kernels.launch import launch
from greyfast.panel import NO_OFFSETS, Codes, Floats, Ints, Panel

MEMBERS = (
    "last",
    "smoothed",
    "drift",
    "smoothed_drift",
    "recent_drift",
    "last_change",
    "grey_growth",
    "grey_saturation",
    "grey_acceleration",
    "mean",
    "reverting",
    "line",
)
MOST_CYCLES = 3

_NONE = np.empty(0)
_NO_SERIES = Panel(_NONE, NO_OFFSETS, 0, 0)
NO_NETWORK = np.empty(0, np.float32)


class Mark(IntEnum):
    """What the screen makes of a reading."""

    SOUND = 0
    OUTLIER = 1
    STEP = 2
    DOUBTFUL = 3


class History(NamedTuple):
    """Even, complete series, and the readings and steps that they were interpolated from."""

    series: Panel
    cycles: Floats  # a row for each series or for all: rising lengths in steps, or 0
    readings: Panel = _NO_SERIES
    steps: Floats = _NONE


class Choices(NamedTuple):
    """The network's weights, and the forecast's range: NaN for the one that the data suggest."""

    weights: NDArray[np.float32] = NO_NETWORK
    low: float = math.nan
    high: float = math.nan


class Outlook(NamedTuple):
    """Where the forecast goes. The bands are flat."""

    forecast: Floats
    tails: Floats
    bands: Floats
    status: Codes


class Insight(NamedTuple):
    """Where anything else that is wanted goes."""

    facts: Floats = np.empty((0, 0))
    fitted: Floats = _NONE
    marks: Codes = np.empty(0, np.uint8)
    expected: Floats = _NONE


_NO_INSIGHT = Insight()


@cache
def trained_weights() -> NDArray[np.float32]:
    """The shipped network, which `python -m training` makes."""
    packed = files(__package__).joinpath("autogrey_weights.bin").read_bytes()
    return np.frombuffer(packed, "<f4").astype(np.float32)


def forecast(
    history: History,
    choices: Choices,
    out: Floats,
    status: Codes,
    levels: Sequence[float] = (),
    bands: Floats | None = None,
) -> None:
    """`bands` is shaped (levels, 2, series, h)."""
    if bands is None:
        _run(history, choices, Outlook(out, _NONE, _NONE, status), _NO_INSIGHT)
        return
    whole = bands if bands.flags.c_contiguous else np.empty(bands.shape)
    tails = np.array([-math.log1p(-level / 100) for level in levels])
    _run(history, choices, Outlook(out, tails, whole.reshape(-1), status), _NO_INSIGHT)
    if whole is not bands:
        bands[:] = whole


def statuses(history: History) -> Codes:
    return _explain(history, Choices(), _NO_INSIGHT)


def facts(history: History, choices: Choices) -> Floats:
    """Each member's weight, the final value and the cycles that were found."""
    out = np.empty((history.series.row_count, len(MEMBERS) + 1 + MOST_CYCLES))
    _explain(history, choices, Insight(facts=out))
    return out


def fitted(history: History) -> Floats:
    out = np.empty(history.series.values.size)
    _explain(history, Choices(), Insight(fitted=out))
    return out


def odd_readings(history: History) -> tuple[Codes, Floats]:
    """Each reading's mark and, where it has one, the value that was expected."""
    size = history.steps.size or history.series.values.size
    marks, expected = np.zeros(size, np.uint8), np.full(size, np.nan)
    _explain(history, Choices(), Insight(marks=marks, expected=expected))
    return marks, expected


def lessons(history: History, steps: Ints, width: int) -> Floats:
    """What the network would be shown at these steps, for training it. Only C++ has this."""
    out = np.empty((history.series.row_count, width))
    launch("autogrey_lessons", len(out), 40 * history.series.values.size, history, steps, out)
    return out


def _explain(history: History, choices: Choices, insight: Insight) -> Codes:
    status = np.empty(history.series.row_count, np.uint8)
    _run(history, choices, Outlook(np.empty((status.size, 0)), _NONE, _NONE, status), insight)
    return status


def _run(history: History, choices: Choices, out: Outlook, insight: Insight) -> None:
    count = out.status.size
    network = 400 * count + 40 * out.forecast.size if choices.weights.size else 0
    cost = 20 * history.series.values.size + 3 * out.bands.size + network
    launch("autogrey", count, cost, history, choices, out, insight)
