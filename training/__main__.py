"""Trains AutoGrey's network, and writes its weights where the package ships them."""

import argparse
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax

from training import network
from training.lessons import draw_lessons
from training.network import Lessons, Weights
from training.windows import Source

SHIPPED = Path(__file__).parents[1] / "python/greyfast/kernels/autogrey_weights.bin"
BATCH, PASSES, WARM_UP = 1024, 3, 200
RATE, DECAY = 7e-3, 0.05


def train(source: Source, rounds: int, batches: int, seed: int) -> np.ndarray:
    """Each round learns from so many batches of windows that are drawn afresh."""
    steps = rounds * batches * PASSES
    rate = optax.join_schedules(
        [optax.linear_schedule(0, RATE, WARM_UP), optax.linear_schedule(RATE, 0, steps)], [WARM_UP]
    )
    optimiser = optax.chain(
        optax.clip_by_global_norm(1), optax.contrib.muon(rate, ns_steps=4, weight_decay=DECAY)
    )
    sample = draw_lessons(source, 50_000)

    def loss(weights: Weights, batch: Lessons) -> jax.Array:
        return network.loss(network.standardised(weights, sample), batch)

    @jax.jit
    def learn(weights: Weights, state: Any, batch: Lessons) -> tuple[Weights, Any]:
        updates, state = optimiser.update(jax.grad(loss)(weights, batch), state, weights)
        return optax.apply_updates(weights, updates), state

    weights, began = network.start(jax.random.key(seed)), time.monotonic()
    state = optimiser.init(weights)
    for done in range(1, rounds + 1):
        lessons = draw_lessons(source, batches * BATCH)
        for _ in range(PASSES):
            for first in source.random.permutation(batches) * BATCH:
                batch = Lessons(*(part[first : first + BATCH] for part in lessons))
                weights, state = learn(weights, state, batch)
        score, minutes = loss(weights, sample), (time.monotonic() - began) / 60
        print(f"round {done} of {rounds}: held-out loss {score:.4f}, {minutes:.1f} min", flush=True)
    return network.flatten(network.standardised(weights, sample))


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder of M4 and WDI tables")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--rounds", type=int, default=16)
    parser.add_argument("--batches", type=int, default=800, help=f"of {BATCH} windows, in a round")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    source = Source(given.corpus, np.random.default_rng(given.seed))
    train(source, given.rounds, given.batches, given.seed).tofile(given.output)


if __name__ == "__main__":
    main()
