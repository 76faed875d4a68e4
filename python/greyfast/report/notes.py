"""The page's account of its own figures, for a reader who has nothing but the page."""

from greyfast.report.figures import BACKTEST_WINDOWS, RATE_READINGS, Figures
from greyfast.report.risk import search_steps


def spell(model: object) -> str:
    return repr(model).replace("()", "")


def write_notes(figures: Figures, limited: bool) -> dict[str, str]:
    steps, h = figures.tested_steps, figures.horizon.h
    horizon = f"{h} step{'s' * (h > 1)} past its last time"
    notes = {
        "Forecast": (
            f"Each series is forecast from its own readings by {spell(figures.model)}, "
            f"{horizon if figures.horizon.at is None else 'at the times that were asked for'}. "
            "The forecast assumes that conditions stay as they were: it cannot foresee a new load."
        )
    }
    for level in figures.levels:
        notes["Band"] = (
            f"About {level:g}% of later readings should fall within the band. Its width comes from "
            "the model's recent forecast errors on that series."
        )
    if limited:
        notes["Crossing"] = (
            "The first time at which the readings, or else the forecast, are at or past the limit, "
            "going in straight lines between them. Past the horizon the forecast is continued to "
            f"{search_steps(h):,} steps. “May cross soon” means that the band reaches the limit "
            "within the horizon, and “may cross later” that only the continued forecast does."
        )
    notes["Current rate"] = (
        f"The slope of a straight line through the last {RATE_READINGS} readings. It is measured, "
        "and does not depend on the model."
    )
    notes["Final value"] = "Where the model levels off. It is shown only if the model does."
    notes["Backtest"] = (
        f"The model forecast {steps} reading{'s' * (steps > 1)} that it had not seen, from each of "
        f"the last {BACKTEST_WINDOWS} possible starts. So did two simple rules: Naive repeats the "
        "last reading, and Drift continues the line from the first through the last. The least "
        "mean absolute error is in bold. This is the measure of accuracy."
    )
    notes["In-sample fit"] = (
        "How closely the model follows the readings that it was fitted to, from grade 1 (best) to "
        "5. C is the spread of the errors over that of the readings, and P the share of small "
        "errors. Relative errors mean little for readings near zero."
    )
    return notes
