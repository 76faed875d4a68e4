"""Trained networks and GMDH trees, and the fits of them to tables."""

from typing import Any

import numpy as np

from greyfast import limits
from greyfast.kernels.neural import TERMS, Log, Polynomials, Shape, Stop
from greyfast.models.neural.autobp import AutoBPFit, Chosen
from greyfast.models.neural.fit import Network, NetworkFit
from greyfast.models.neural.gmdh import GMDHFit, Trees
from greyfast.models.neural.networks import Networks
from greyfast.models.neural.scaling import ScaledModel, Scaling
from greyfast.models.neural.tables import TableFit, TableLayout
from greyfast.models.neural.weights import ACTIVATIONS
from greyfast.pipeline.regressor import Regressor, Trained
from greyfast.saving import archive
from greyfast.saving.descriptions import pack_model, unpack_model
from greyfast.saving.objects import pack_objects, unpack_objects
from greyfast.saving.record import Record, Tree

_ACTIVATION_NAMES = {code: name for name, code in ACTIVATIONS.items()}
_MOST_NODES = 2 + limits.MAX_LAYERS * (limits.MAX_GMDH_KEEP + 1)


def save(fit: TableFit[Any], path: archive.FilePath) -> None:
    single, one_output, names = fit._layout
    tree = {
        "kind": "regression",
        "model": None if fit.model is None else pack_model(fit.model),
        "single": single,
        "one_output": one_output,
        "names": names and pack_objects(names),
        "inputs": fit._inputs,
        "learnt": pack_trained(fit._models),
    }
    archive.write(path, tree)


def unpack_table_fit(record: Record) -> TableFit[Any]:
    learnt = unpack_trained(record.part("learnt"))
    (count, width), outputs = learnt.scaling.x_center.shape, learnt.scaling.y_center.shape[1]
    names = None if record["names"] is None else unpack_objects(record.value("names", list))
    layout = TableLayout(record.value("single", bool), record.value("one_output", bool), names)
    record.require(count == 1 or not layout.single, "single")
    record.require(outputs == 1 or not layout.one_output, "one_output")
    record.require(names is None or len(names) == width, "names")

    if record["model"] is None:
        record.require(type(learnt) is Networks, "learnt")
        assert isinstance(learnt, Networks)
        network = Network.__new__(Network)
        NetworkFit.__init__(network, None, learnt, layout, None)
        return network
    model = unpack_model(record.part("model"), Regressor)
    inputs = record.array("inputs", np.float64, None, width)
    record.require(count == 0 or len(inputs) % count == 0, "inputs")
    kinds: dict[type, Any] = {Trees: GMDHFit, Chosen: AutoBPFit, Networks: NetworkFit}
    fit: TableFit[Any] = kinds[type(learnt)](model, learnt, layout, inputs)
    return fit


def pack_trained(trained: Trained) -> Tree:
    if isinstance(trained, Trees):
        counts, sources, coefficients = trained.nodes
        tree = {"kind": "trees", "counts": counts, "sources": sources, "coefficients": coefficients}
    else:
        assert isinstance(trained, Networks)
        tree = _pack_networks(trained)
    x_center, x_gain, y_center, y_spread = trained.scaling
    scaling = {"x_center": x_center, "x_gain": x_gain, "y_center": y_center, "y_spread": y_spread}
    return {**tree, "scaling": scaling}


def unpack_trained(record: Record) -> ScaledModel:
    given = record.part("scaling")
    x_center = given.array("x_center", np.float64, None, None)
    y_center = given.array("y_center", np.float64, len(x_center), None)
    scaling = Scaling(
        x_center,
        given.array("x_gain", np.float64, *x_center.shape),
        y_center,
        given.array("y_spread", np.float64, *y_center.shape),
    )
    if record.choice("kind", ("networks", "trees")) == "trees":
        return _unpack_trees(record, scaling)
    return _unpack_networks(record, scaling)


def _unpack_trees(record: Record, scaling: Scaling) -> Trees:
    count, width = scaling.x_center.shape
    record.require(1 <= width <= limits.MAX_GMDH_INPUTS, "scaling")
    record.require(scaling.y_center.shape[1] == 1, "scaling")
    nodes = record.array("sources", np.int64, count, None).shape[1] // 2
    record.require(nodes <= _MOST_NODES, "sources")
    sources = record.indices("sources", np.int64, width + nodes, count, 2 * nodes)
    counts = record.indices("counts", np.int64, nodes + 1, count)
    node = np.arange(2 * nodes) // 2
    reads_ahead = (sources >= width + node) & (node < counts[:, None])
    record.require(not reads_ahead.any(), "sources")
    coefficients = record.array("coefficients", np.float64, count, TERMS * nodes)
    return Trees(Polynomials(counts, sources, coefficients), scaling)


def _pack_networks(networks: Networks) -> Tree:
    shape, logs, search = networks.shape, networks.logs, None
    if isinstance(networks, Chosen):
        search = {
            "inputs": networks.used,
            "hidden": networks.hidden,
            "candidates": networks.search["hidden"],
            "errors": networks.search["error"],
        }
    return {
        "kind": "networks",
        "sizes": shape.sizes,
        "activation": _ACTIVATION_NAMES[shape.hidden],
        "output": _ACTIVATION_NAMES[shape.output],
        "restarts": shape.restarts,
        "weights": networks.weights,
        "ga": _pack_log(logs["ga"]) if "ga" in logs else None,
        "train": _pack_log(logs["train"]),
        "search": search,
    }


def _unpack_networks(record: Record, scaling: Scaling) -> Networks:
    count, width = scaling.x_center.shape
    sizes = record.indices("sizes", np.int64, limits.MAX_WEIGHTS + 1, None)
    record.require(3 <= sizes.size <= limits.MAX_LAYERS + 2 and sizes.all(), "sizes")
    record.require((sizes[0], sizes[-1]) == (width, scaling.y_center.shape[1]), "sizes")
    shape = Shape(
        sizes,
        ACTIVATIONS[record.choice("activation", ACTIVATIONS)],
        ACTIVATIONS[record.choice("output", ACTIVATIONS)],
        record.integer("restarts", 1, limits.MAX_RESTARTS),
    )
    weights = record.array("weights", np.float64, count * shape.restarts, shape.weight_count)
    stages = ("train",) if record["ga"] is None else ("ga", "train")
    logs = {stage: _unpack_log(record.part(stage), len(weights)) for stage in stages}
    networks = Networks(shape, weights, scaling, logs)
    if (search := record.optional("search")) is None:
        return networks
    candidates = search.array("candidates", np.int64, None)
    return Chosen(
        networks,
        search.array("inputs", bool, count, width),
        search.array("hidden", np.int64, count),
        {"hidden": candidates, "error": search.array("errors", np.float64, count, candidates.size)},
    )


def _pack_log(log: Log) -> Tree:
    """The curves have room for every epoch, which an early stop leaves unused."""
    used = log.steps.max(initial=1)
    return {
        "steps": log.steps,
        "stop": log.stop,
        "errors": log.errors[:, :used],
        "validation_errors": log.validation_errors[:, :used],
    }


def _unpack_log(record: Record, count: int) -> Log:
    steps = record.indices("steps", np.int64, limits.MAX_EPOCHS + 1, count)
    names = "errors", "validation_errors"
    curves = [record.array(name, np.float64, count, None) for name in names]
    for name, curve in zip(names, curves, strict=True):
        record.require(curve.shape[1] == 0 or (steps <= curve.shape[1]).all(), name)
    return Log(steps, record.indices("stop", np.uint8, len(Stop), count), *curves)
