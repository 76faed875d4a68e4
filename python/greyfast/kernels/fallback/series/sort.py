"""Sorts and copies rows."""

import numpy as np

from greyfast.kernels.fallback.runtime import BEGIN, END, Task, kernel, row, start_of
from greyfast.panel import Ints, Panel


@kernel
def group_rows(task: Task, codes: Ints, next_place: Ints, order: Ints) -> None:
    for i in range(codes.size if task[BEGIN] < task[END] else 0):
        order[next_place[codes[i]]] = i
        next_place[codes[i]] += 1


@kernel
def sort_rows(task: Task, rows: Panel, order: Ints) -> None:
    for i in range(task[BEGIN], task[END]):
        start = start_of(rows, i)
        for k, index in enumerate(np.argsort(row(rows, i), kind="mergesort")):
            order[start + k] = start + index


@kernel
def copy_runs(task: Task, values: Ints, starts: Ints, out: Panel) -> None:
    for i in range(task[BEGIN], task[END]):
        run = row(out, i)
        for k in range(run.size):
            run[k] = values[starts[i] + k]
