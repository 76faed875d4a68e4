"""Writes a report's page: one file, with its style, its script and its figures as JSON."""

import base64
import hashlib
import html
import json
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from greyfast.data.time.ticks import TimeType, is_missing
from greyfast.panel import Array, Floats

_SCRIPTS = ("elements.js", "chart.js", "card.js", "overview.js")
_MILLISECONDS_A_DAY = 86_400_000


def write_page(title: str, content: Mapping[str, Any]) -> str:
    """Users' text reaches the page escaped, in the title, or else as JSON that the script reads."""
    script = '"use strict";\n' + "\n".join(map(_source, _SCRIPTS))
    figures = json.dumps(content, default=_as_json, ensure_ascii=False, separators=(",", ":"))
    page = Template(_source("page.html")).substitute(
        title=html.escape(title),
        style=_source("page.css"),
        figures=figures.replace("<", "\\u003c"),  # so that no text can end its element
        script=script,
        # The page's policy lets this one script run, and lets nothing be fetched.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="backslashreplace").decode()  # UTF-8 has no lone surrogates


def _source(name: str) -> str:
    return files("greyfast.report").joinpath(name).read_text("utf-8")


def _as_json(array: Array) -> dict[str, str]:
    """Raw bytes keep NaN and every digit, in less room than text."""
    return {"float64": base64.b64encode(np.asarray(array, "<f8").tobytes()).decode()}


def page_times(ticks: Array, time_type: TimeType) -> Floats:
    """Dates as the milliseconds that a clock on the wall shows, and durations in days."""
    times = ticks / time_type.per_day
    if time_type.holds == "dates":
        days, time_of_day = time_type.split(ticks)
        times = np.rint((days + time_of_day / time_type.per_day) * _MILLISECONDS_A_DAY)
    return np.where(is_missing(ticks), np.nan, times)
