"""Turns windows into lessons, with the same kernel that will later show the network its inputs."""

import numpy as np

from greyfast.data.grid import Grid
from greyfast.data.readings import Arranged
from greyfast.kernels import autogrey as kernels
from greyfast.models.autogrey.model import AutoGrey
from greyfast.panel import Panel
from training.network import CUES, TRAITS, Lessons, squash
from training.windows import Group, Source

STEPS = 4  # of each window's horizon
_FACTS = 6  # that follow the cues of each step; see cpp/autogrey/spec.hpp
_FARTHEST = 300  # spreads, at which a distance is cut off


def teach(group: Group, random: np.random.Generator) -> list[np.ndarray]:
    """The parts of a `Lessons`."""
    h, model = group.future.shape[1], AutoGrey(group.cycles or None)
    steps = (((np.arange(STEPS) + random.random(STEPS)) / STEPS) ** 1.3 * h).astype(np.int64)
    series = Panel.from_matrix(np.ascontiguousarray(group.history))
    history = model._history(Grid(Arranged(series), 1, model._sampling))
    shown = kernels.lessons(history, steps, TRAITS + STEPS * (CUES + _FACTS))

    each_step = shown[:, TRAITS:].reshape(-1, STEPS, CUES + _FACTS)
    centre, spread, floor, ceiling, say, change = np.moveaxis(each_step[..., CUES:], -1, 0)
    truth = (group.future[:, steps] - centre) / spread
    # The loss is in spreads, but forecasts are judged in mean changes. The weight lies between.
    weight = (change * np.sqrt(1 + steps / 4)) ** -0.5
    weight = np.clip(weight / np.median(weight), 0.25, 2.5) * (say > 0) * (change < 1e6)
    distances = (np.clip(x, -_FARTHEST, _FARTHEST) for x in (truth, floor, ceiling))
    return [squash(shown[:, :TRAITS]), squash(each_step[..., :CUES]), *distances, say, weight]


def draw_lessons(source: Source, count: int) -> Lessons:
    """Shuffled, and in half precision."""
    places, parts = source.random.permutation(count), []
    while places.size:
        with np.errstate(all="ignore"):
            taught = teach(source.draw(), source.random)
        parts = parts or [np.empty((count, *part.shape[1:]), np.float16) for part in taught]
        own, places = np.split(places, [len(taught[0])])
        for part, rows in zip(parts, taught, strict=True):
            part[own] = rows[: own.size]
    return Lessons(*parts)
