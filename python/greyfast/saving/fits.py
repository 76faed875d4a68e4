"""Fitted forecasters."""

from typing import get_args

from greyfast.data.arrays import Layout, as_panel
from greyfast.data.readings import Readings
from greyfast.pipeline.fit import Fit
from greyfast.pipeline.forecaster import Forecaster, check_drivers
from greyfast.pipeline.state import FitState
from greyfast.record import Record, Tree
from greyfast.saving import archive
from greyfast.saving.descriptions import pack_model, refuse_sprawl, unpack_model
from greyfast.saving.readings import pack_readings, unpack_readings


def save(state: FitState, layout: Layout, path: archive.FilePath) -> None:
    archive.write(path, {"kind": "forecast", "layout": layout, **pack_states([state])})


def unpack_fit(record: Record) -> Fit:
    readings, layout = unpack_readings(record.part("readings")), record["layout"]
    record.choice("layout", get_args(Layout))
    record.require(layout == "ragged" or not as_panel(readings.source).ragged, "layout")
    record.require(layout != "single" or readings.row_count == 1, "layout")
    record.require(len(record.parts("fits")) == 1, "fits")
    return Fit(unpack_states(record, readings)[0], layout)


def pack_states(states: list[FitState]) -> Tree:
    """Fits that share their readings and their fallback."""
    fallback = states[0].fallback
    tree = {
        "readings": pack_readings(states[0].readings),
        "fallback": fallback and pack_model(fallback),
        "fits": [
            {
                "model": pack_model(state.model),
                "learnt": state.solution.learnt(),
                "rescued": state.rescue and state.rescue.learnt(),
            }
            for state in states
        ],
    }
    refuse_sprawl([model for state in states for model in (state.model, fallback)])
    return tree


def unpack_states(record: Record, readings: Readings) -> list[FitState]:
    parts, described = record.parts("fits"), record.optional("fallback")
    models = [unpack_model(part.part("model"), Forecaster) for part in parts]
    fallback = described and unpack_model(described, Forecaster)
    refuse_sprawl([*models, *[fallback] * len(models)])
    check_drivers(models, fallback, readings.drivers is not None, "drivers")
    data, states = readings.arrange(), []
    for model, part in zip(models, parts, strict=True):
        rescued = part.optional("rescued") or Record({})  # what is missing is never trained anew
        states.append(FitState(model, readings, data, fallback, part.part("learnt"), rescued))
    return states
