"""Draws forecasts and training curves with matplotlib."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from greyfast.extras import needs
from greyfast.panel import Array, Floats

with needs("plot"):
    import matplotlib as mpl
    from matplotlib import dates, font_manager, ticker
    from matplotlib.axes import Axes

_INK = "#1c2733"
_COLOURS = ("#1769aa", "#d95f02", "#1b9e77", "#9b4fa6", "#b3261e", "#8c7a00", "#5b6877")
_MOST_DOTS = 100
_CURVES = {"ga": "best genome", "train": "training", "validation": "validation"}

# matplotlib's own font has no Chinese, and it borrows glyphs only from fonts that it is told of.
_CHINESE_FONTS = (
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
)


class Outlook(NamedTuple):
    """What one model makes of one series."""

    name: str
    fitted: Floats
    forecast: Floats
    bands: Sequence[tuple[float, Floats, Floats]]  # the level, and the low and high edges


class Chart(NamedTuple):
    """One series, with what each model makes of it."""

    title: str
    times: Array
    readings: Floats
    times_ahead: Array
    outlooks: Sequence[Outlook]


def draw_forecasts(charts: Sequence[Chart], x_label: str, y_label: str, ax: Any) -> Any:
    """Draws each chart on its own axes, and returns their figure."""
    panels = _panels(len(charts), ax)
    for chart, panel in zip(charts, panels, strict=True):
        _legend_for(panel, _draw_forecast(chart, panel), shown=panel is panels[0])
        _label(panel, chart.title, x_label, y_label)
    return panels[0].figure


def _draw_forecast(chart: Chart, panel: Axes) -> list[tuple[Any, str]]:
    present = np.isfinite(chart.readings)
    times, readings = chart.times[present], chart.readings[present]
    dots = "o" if readings.size <= _MOST_DOTS else ""
    (line,) = panel.plot(times, readings, color=_INK, lw=1, marker=dots, ms=3.5, zorder=3)
    entries: list[tuple[Any, str]] = [(line, "readings")]

    # The forecast and its band set out from the latest reading.
    joined = times[-1:] < chart.times_ahead[0]
    ahead = np.concatenate([times[-1:][joined], chart.times_ahead])
    start, alone = readings[-1:][joined], len(chart.outlooks) == 1
    for number, (name, fitted, forecast, bands) in enumerate(chart.outlooks):
        colour = _COLOURS[number % len(_COLOURS)]
        (past,) = panel.plot(chart.times, fitted, color=colour, lw=1.1, ls="--", alpha=0.75)
        (line,) = panel.plot(
            ahead, np.append(start, forecast), color=colour, lw=2, marker=dots, ms=3
        )
        entries += [(past, "fitted")] * alone + [(line, name)]
        for wider, (level, *edges) in enumerate(sorted(bands, key=lambda band: band[0])):
            low, high = (np.append(start, edge) for edge in edges)
            band = panel.fill_between(ahead, low, high, color=colour, alpha=0.2 / (1 + wider), lw=0)
            entries += [(band, f"{level:g}% band")] * (number == 0)

    if chart.times.dtype.kind == "M":
        locator = dates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        panel.xaxis.set_major_locator(locator)
        panel.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    elif (chart.times == np.rint(chart.times)).all():
        _count_along(panel)
    return entries


def draw_curves(history: Mapping[str, Floats], goal: float, title: str, ax: Any) -> Any:
    """Draws the genetic search beside the training that follows it, and returns their figure."""
    stages = {"generation": ["ga"], "epoch": ["train", "validation"]}
    stages = {step: names for step, names in stages.items() if names[0] in history}
    panels = _panels(len(stages), ax)
    for (step, names), panel in zip(stages.items(), panels, strict=True):
        entries: list[tuple[Any, str]] = []
        for name, colour in zip(names, _COLOURS, strict=False):
            if name in history:
                curve = history[name]
                dots = "o" if curve.size < 10 else ""
                (line,) = panel.plot(np.arange(curve.size) + 1, curve, color=colour, marker=dots)
                entries.append((line, _CURVES[name]))
        errors = history[names[0]]
        if goal and (errors < 10 * goal).any():  # a far goal would flatten the curve
            entries.append((panel.axhline(goal, color=_INK, lw=1, ls=":"), "goal"))
        if (np.isfinite(errors) & (errors > 0)).any():
            panel.set_yscale("log")
        _count_along(panel)
        stage = "genetic search" if step == "generation" else "training"
        _label(panel, f"{title}: {stage}", step, "mean squared error, scaled")
        _legend_for(panel, entries, shown=True)
    return panels[0].figure


def _panels(count: int, ax: Any) -> list[Axes]:
    if ax is not None:
        panels: list[Axes] = np.ravel(ax).tolist()
        if len(panels) != count:
            raise ValueError(f"ax must hold {count} axes, one for each plot, not {len(panels)}")
        return panels
    from matplotlib import pyplot  # which picks a backend, so a caller with axes is spared it

    columns = min(count, 2)
    rows = -(-count // columns)
    size = (8, 4.2) if count == 1 else (11, 0.6 + 2.9 * rows)
    figure = pyplot.figure(figsize=size, layout="constrained")
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _count_along(panel: Axes) -> None:
    panel.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


def _plain_text() -> dict[str, Any]:
    """The properties under which a user's text is drawn as it is spelt, `$x$` included."""
    installed = font_manager.get_font_names()
    spare = [name for name in _CHINESE_FONTS if name in installed]
    return {"parse_math": False, "usetex": False, "family": [*mpl.rcParams["font.family"], *spare]}


def _label(panel: Axes, title: str, x_label: str, y_label: str) -> None:
    plain = _plain_text()
    panel.set_title(title, **plain)
    panel.set_xlabel(x_label, **plain)
    panel.set_ylabel(y_label, **plain)
    panel.grid(color="#e9edf1")
    panel.set_axisbelow(True)
    panel.spines[["top", "right"]].set_visible(False)


def _legend_for(panel: Axes, entries: Sequence[tuple[Any, str]], shown: bool) -> None:
    for artist, name in entries:
        artist.set_label(name)  # for a legend of the caller's own
    if shown:
        # The names go in afterwards, since a legend may drop one that begins with "_".
        legend = panel.legend([artist for artist, _ in entries], [""] * len(entries), frameon=False)
        for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
            text.set(text=name, **_plain_text())
