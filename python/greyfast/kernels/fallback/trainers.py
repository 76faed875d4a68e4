"""Twins of the trainers in cpp/neural. They always work in float64.

Each function runs one epoch on a `State`, and returns the mean squared error and whether it can
find no way down.
"""

import math
from typing import NamedTuple

import numpy as np

from greyfast.kernels.fallback.network import add_gradient, backward, forward, mean_error, slope
from greyfast.kernels.fallback.runtime import Task, dot, helper, kernel, stopped
from greyfast.kernels.neural import Shape, Trainer, Training
from greyfast.panel import Floats

ERROR, RATE, MU, DECAY = range(4)


class State(NamedTuple):
    """One network in training."""

    task: Task
    shape: Shape
    training: Training
    rows: Floats  # scaled inputs, then targets
    weights: Floats
    change: Floats  # each weight's last change or, for rprop, its step
    gradient: Floats
    values: Floats
    deltas: Floats
    numbers: Floats  # ERROR, RATE, MU and DECAY


@helper
def _add_rows(state: State, rows: Floats, factor: float, target: Floats) -> float:
    """Adds `factor` times the gradient of each row's e^2 / 2 to `target`, and sums e^2."""
    shape, values, deltas = state.shape, state.values, state.deltas
    outputs, output_deltas = values[-shape.sizes[-1] :], deltas[-shape.sizes[-1] :]
    squared = 0.0
    for r in range(rows.shape[0]):
        if stopped(state.task):
            break
        forward(shape, state.weights, rows[r], values)
        for o in range(outputs.size):
            error = outputs[o] - rows[r, shape.sizes[0] + o]
            squared += error * error
            output_deltas[o] = factor * error * slope(shape.output, outputs[o])
        backward(shape, state.weights, values, deltas)
        add_gradient(shape, rows[r], values, deltas, target)
    return squared


@helper
def by_sample(state: State) -> tuple[float, bool]:
    rows, rate, momentum = state.rows, state.training.learning_rate, state.training.momentum
    if momentum == 0:
        squared = _add_rows(state, rows, -rate, state.weights)
    else:
        squared = 0.0
        for r in range(rows.shape[0]):
            for j in range(state.change.size):
                state.change[j] *= momentum
            squared += _add_rows(state, rows[r : r + 1], -rate, state.change)
            for j in range(state.change.size):
                state.weights[j] += state.change[j]
    return squared / (rows.shape[0] * state.shape.sizes[-1]), False


@helper
def measure(state: State) -> None:
    """Finds the mean squared error and its gradient."""
    cells = state.rows.shape[0] * state.shape.sizes[-1]
    state.gradient[:] = 0
    state.numbers[ERROR] = _add_rows(state, state.rows, 2 / cells, state.gradient) / cells


@kernel
def by_gradient(state: State) -> tuple[float, bool]:
    weights, change, gradient, numbers = state.weights, state.change, state.gradient, state.numbers
    trainer, old_error = state.training.trainer, numbers[ERROR]
    old_weights, old_gradient = weights.copy(), gradient.copy()
    for j in range(weights.size):
        if trainer == Trainer.RPROP:
            weights[j] -= np.sign(gradient[j]) * change[j]
        else:
            change[j] = state.training.momentum * change[j] - numbers[RATE] * gradient[j]
            weights[j] += change[j]
    measure(state)

    discard = trainer == Trainer.ADAPTIVE and not numbers[ERROR] <= old_error * 1.04
    if discard:
        numbers[ERROR], numbers[RATE] = old_error, numbers[RATE] * 0.7
    elif trainer == Trainer.ADAPTIVE and numbers[ERROR] < old_error:
        numbers[RATE] *= 1.05
    for j in range(weights.size):
        if discard:
            weights[j], gradient[j], change[j] = old_weights[j], old_gradient[j], 0.0
        if trainer == Trainer.RPROP:
            agreement = np.sign(gradient[j]) * old_gradient[j]
            factor = 1.2 if agreement > 0 else 0.5 if agreement < 0 else 1.0
            change[j] = min(max(change[j] * factor, 1e-20), 50)
    vanished = state.training.goal > 0 and dot(gradient, gradient, gradient.size) < 1e-20
    return numbers[ERROR], vanished


@kernel
def _normal_equations(state: State) -> Floats:
    """The lower triangle of J'J, with J'e as one more row."""
    shape, values, deltas, size = state.shape, state.values, state.deltas, state.weights.size
    gram, column = np.zeros((size + 1, size + 1)), np.empty(size + 1)
    for r in range(len(state.rows)):
        forward(shape, state.weights, state.rows[r], values)
        for o in range(-shape.sizes[-1], 0 if not stopped(state.task) else -shape.sizes[-1]):
            deltas[:], column[:] = 0, 0
            deltas[o], column[size] = slope(shape.output, values[o]), values[o] - state.rows[r, o]
            backward(shape, state.weights, values, deltas)
            add_gradient(shape, state.rows[r], values, deltas, column)
            for i in range(size + 1):
                own, factor = gram[i], column[i]
                for j in range(i + 1):
                    own[j] += factor * column[j]
    return gram


@helper
def factor(gram: Floats, shift: float, lower: Floats) -> None:
    """The Cholesky factor of gram + shift I. Its last row, a right side, is substituted forward."""
    for i in range(len(gram)):
        for j in range(min(i + 1, len(gram) - 1)):
            rest = gram[i, j] - dot(lower[i], lower[j], j)
            lower[i, j] = math.sqrt(rest + shift) if i == j else rest / lower[j, j]


@helper
def substitute_back(lower: Floats, x: Floats) -> None:
    for i in range(x.size - 1, -1, -1):
        x[i] = lower[x.size, i]
        for k in range(i + 1, x.size):
            x[i] -= lower[k, i] * x[k]
        x[i] /= lower[i, i]


@helper
def _trace_of_inverse(task: Task, lower: Floats, column: Floats) -> float:
    trace = 0.0
    for j in range(column.size):
        for i in range(j, j if stopped(task) else column.size):
            column[i] = ((i == j) - dot(lower[i, j:], column[j:], i - j)) / lower[i, i]
            trace += column[i] ** 2
    return trace


@kernel
def by_marquardt(state: State) -> tuple[float, bool]:
    weights, numbers, size = state.weights, state.numbers, state.weights.size
    cells, decay = len(state.rows) * state.shape.sizes[-1], numbers[DECAY]
    gram, start = _normal_equations(state), weights.copy()
    lower, step = np.empty_like(gram), np.empty(size)
    for j in range(size):
        gram[size, j] += decay * start[j]
    before = after = numbers[ERROR] * cells + decay * dot(start, start, size)

    shift = 0.0
    while not (after < before or numbers[MU] > 1.001e10 or stopped(state.task)):
        shift = decay + numbers[MU]
        factor(gram, shift, lower)
        substitute_back(lower, step)
        for j in range(size):
            weights[j] = start[j] - step[j]
        error = mean_error(state.shape, weights, state.rows, state.values)
        after = error * cells + decay * dot(weights, weights, size)
        numbers[MU] = max(numbers[MU] * 0.1, 1e-20) if after < before else numbers[MU] * 10
        if after < before:
            numbers[ERROR] = error
    for j in range(0 if after < before else size):
        weights[j] = start[j]

    least_gain = 0.0
    if state.training.trainer == Trainer.BAYES:
        determined = size - shift * _trace_of_inverse(state.task, lower, step)
        per_weight = numbers[ERROR] * cells / dot(weights, weights, size)
        likeliest = determined / max(cells - determined, 1) * per_weight
        numbers[DECAY] = min(likeliest, 2 * decay) if likeliest > 0 and cells > 4 else decay
        least_gain = 1e-6 if state.training.goal > 0 else 0.0
    return numbers[ERROR], not after < before * (1 - least_gain)
