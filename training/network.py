"""AutoGrey's network and its loss. cpp/autogrey/network.hpp is the one that forecasts."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

TRAITS, CUES, WIDE, NARROW, SLICES = 90, 46, 60, 36, 4
LEADS = np.r_[3:18, 20:32, 34:46]  # among the cues
LAYERS = {
    "first": (TRAITS, WIDE),
    "second": (WIDE, WIDE),
    "code": (WIDE, NARROW),
    "cues": (CUES, NARROW),
    "third": (NARROW, NARROW),
    "out": (NARROW, 2 * SLICES + 1 + LEADS.size),
}

# Where the slices end, and how much each of those bounds counts in the loss beside the median.
LEVELS, IMPORTANCE = np.array([0.5, 0.8, 0.95, 0.99]), np.array([0.1, 0.5, 0.5, 0.4])
THICKNESS = np.diff(-np.log1p(-LEVELS), prepend=0)

Weights = dict[str, Array]


class Lessons(NamedTuple):
    """A row for each window. All but the traits have a few steps, and are in spreads."""

    traits: Array
    cues: Array
    truth: Array  # less the ensemble's forecast, as the two ends of the range are
    floor: Array
    ceiling: Array
    say: Array
    weight: Array


def squash(x: np.ndarray) -> np.ndarray:
    size = np.minimum(np.abs(x), 1023).astype(np.float32) + np.float32(1)
    return np.copysign((size.view(np.int32) - 0x3F800000).astype(np.float32) * 2.0**-23, x)


def start(key: Array) -> Weights:
    weights = {}
    for (name, shape), own in zip(LAYERS.items(), jax.random.split(key, len(LAYERS)), strict=True):
        size = 0.02 if name == "out" else 1
        weights[name] = jax.random.normal(own, shape) * size / np.sqrt(shape[0])
        if name != "cues":  # the code is its bias
            weights[f"{name} bias"] = jnp.zeros(shape[1])
    return weights


def standardised(weights: Weights, sample: Lessons) -> Weights:
    """Folds the standardising of the inputs into the layers that read them."""
    folded = dict(weights)
    for name, bias, inputs in ("first", "first", sample.traits), ("cues", "code", sample.cues):
        inputs = np.asarray(inputs, np.float32).reshape(-1, inputs.shape[-1])
        folded[name] = weights[name] / (inputs.std(axis=0)[:, None] + 0.1)
        folded[f"{bias} bias"] = weights[f"{bias} bias"] - inputs.mean(axis=0) @ folded[name]
    return folded


def predict(weights: Weights, traits: Array, cues: Array) -> tuple[Array, Array]:
    """The shift of the median, and the slices below and above it."""

    def layer(name: str, x: Array) -> Array:
        return x @ weights[name] + weights[f"{name} bias"]

    code = layer("code", jax.nn.relu(layer("second", jax.nn.relu(layer("first", traits)))))
    hidden = jax.nn.relu(code[:, None] + cues @ weights["cues"])
    out = layer("out", jax.nn.relu(layer("third", hidden)))
    # Padding the gains to meet the cues is several times faster than picking the leads out.
    gains = out @ np.eye(out.shape[-1], dtype=np.float32)[:, 2 * SLICES + 1 :] @ np.eye(CUES)[LEADS]
    sizes = out[..., : 2 * SLICES]
    return out[..., 2 * SLICES] + (gains * cues).sum(axis=-1), sizes + jnp.sqrt(sizes * sizes + 1)


def loss(weights: Weights, lessons: Lessons) -> Array:
    """The pinball loss of the median and of both bounds at each level."""
    traits, cues, truth, floor, ceiling, say, weight = (x.astype(jnp.float32) for x in lessons)
    shift, slices = predict(weights, traits, cues)
    stack = np.triu(np.ones((SLICES, SLICES))) * THICKNESS[:, None]
    reach = np.pad(np.kron(np.diag([-1, 1]), stack), ((0, 0), (0, 1)))
    shares = np.r_[(1 - LEVELS) / 2, (1 + LEVELS) / 2, 0.5]
    quantiles = (shift * say)[..., None] + slices @ reach
    # A quantile that is cut off keeps a little slope, or it could never come back.
    held = jnp.clip(quantiles, floor[..., None], ceiling[..., None])
    errors = truth[..., None] - (0.95 * held + 0.05 * quantiles)
    pinball = jnp.maximum(shares * errors, (shares - 1) * errors)
    return (pinball @ np.r_[IMPORTANCE, IMPORTANCE, 1] * weight).mean()


def flatten(weights: Weights) -> np.ndarray:
    """As the kernels read them: each layer's matrix, and then its biases."""
    names = (each for name in LAYERS for each in (name, f"{name} bias") if each in weights)
    return np.concatenate([np.ravel(weights[name]) for name in names]).astype("<f4")
