"""Fitted forecasters."""

from typing import get_args

from greyfast.data.arrays import Layout, as_panel
from greyfast.data.readings import Arranged, Readings
from greyfast.pipeline.fit import Fit
from greyfast.pipeline.forecaster import Forecaster, check_drivers
from greyfast.saving import archive
from greyfast.saving.descriptions import pack_model, refuse_sprawl, unpack_model
from greyfast.saving.readings import pack_readings, unpack_readings
from greyfast.saving.record import Record, Tree
from greyfast.saving.solutions import pack_solution, recalling


def save(fit: Fit, path: archive.FilePath) -> None:
    archive.write(path, {"kind": "forecast", "layout": fit._layout, **pack_fits([fit])})


def unpack_fit(record: Record) -> Fit:
    readings, layout = unpack_readings(record.part("readings")), record["layout"]
    record.choice("layout", get_args(Layout))
    record.require(layout == "ragged" or not as_panel(readings.source).ragged, "layout")
    record.require(layout != "single" or readings.row_count == 1, "layout")
    record.require(len(record.parts("fits")) == 1, "fits")
    return unpack_fits(record, readings, readings.arrange(), layout)[0]


def pack_fits(fits: list[Fit]) -> Tree:
    """Fits that share their readings and their fallback."""
    fallback = fits[0]._fallback
    tree = {
        "readings": pack_readings(fits[0]._readings),
        "fallback": fallback and pack_model(fallback),
        "fits": [
            {
                "model": pack_model(fit.model),
                "learnt": pack_solution(fit.model, fit._solved._solution),
                "rescued": fallback
                and fit._rescued
                and pack_solution(fallback, fit._rescued._solution),
            }
            for fit in fits
        ],
    }
    refuse_sprawl([model for fit in fits for model in (fit.model, fallback)])
    return tree


def unpack_fits(record: Record, readings: Readings, data: Arranged, layout: Layout) -> list[Fit]:
    parts, described = record.parts("fits"), record.optional("fallback")
    models = [unpack_model(part.part("model"), Forecaster) for part in parts]
    fallback = described and unpack_model(described, Forecaster)
    refuse_sprawl([*models, *[fallback] * len(models)])
    check_drivers(models, fallback, readings.drivers is not None, "drivers")

    fits = []
    for model, part in zip(models, parts, strict=True):
        rescuer = fallback and recalling(fallback, part.optional("rescued") or Record({}))
        fit = Fit(recalling(model, part.part("learnt")), readings, data, layout, rescuer)
        fit.model, fit._fallback = model, fallback
        fits.append(fit)
    return fits
