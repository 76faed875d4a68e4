"""Fits whose times format 1 read otherwise than they are read now.

Run by greyfast 0.1.0, this script writes them to exact/, with the results that they gave.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import greyfast as gf

FOLDER = Path(__file__).with_name("exact")

K = np.arange(28)
DAYS = pd.date_range("2024-03-11", periods=80, unit="us")
HOURS = pd.date_range("2024-03-30 09:00", periods=120, freq="h", unit="us")
TIMES = {
    "a second late": DAYS[:28] + pd.to_timedelta((K == 9) * 1, "s"),
    "near the 15th": pd.date_range("2022", periods=28, freq="MS")
    + pd.to_timedelta(12 + K * 3 % 5, "D"),
    "no Sundays": DAYS[DAYS.day_of_week < 6][:28],
    "opening hours": HOURS[(HOURS.hour >= 9) & (HOURS.hour < 18)][:28],
    "mostly absent": DAYS[np.cumsum(1 + K * K % 5 * 2 // 3)],
    "a stray": DAYS[:27].insert(0, pd.Timestamp("2019-01-01")),
    "irregular": DAYS[0] - pd.to_timedelta(np.cumsum(3 + K**3 % 23), "D")[::-1],
    "business days": DAYS[DAYS.day_of_week < 5][:28],
    "weekly": pd.date_range("2023-10-01", periods=28, freq="W"),
}
Y = 30 * (1 - np.exp(-(K + 1) / 12)) + 0.2 * np.sin(2 * K)
MODELS = [gf.GM11(), gf.Hyperbolic(), gf.Hybrid(gf.DGM11(), gf.Lagged(gf.BP(2, epochs=4), lags=2))]


def table(zone=None):
    times = {name: each.as_unit("us").tz_localize(zone) for name, each in TIMES.items()}
    times["hours"] = pd.date_range("2024-03-30 09:00", periods=28, freq="h", tz=zone, unit="us")
    df = pd.concat(pd.DataFrame({"unique_id": name, "ds": t, "y": Y}) for name, t in times.items())
    return df.astype({"unique_id": object})


CASES = {
    "naive": lambda: gf.fit(table(), MODELS),
    "zoned": lambda: gf.fit(table("Europe/Berlin"), MODELS),
    "freq": lambda: gf.fit(table(), MODELS, freq="D"),
    "beside_autogrey": lambda: gf.fit(table(), [gf.AutoGrey(), gf.GM11()]),
    "autogrey": lambda: gf.fit(table()),
}


def results(fit):
    """The forecasts and bands of the models that have learnt something, and their times."""
    at = ["2024-05-26", "2024-06-04 10:30"]
    frames = fit.predict(at=at, level=80), fit.predict(2)
    numbers = [frame.iloc[:, 2:].filter(regex="^(?!AutoGrey)").to_numpy() for frame in frames]
    return {
        "forecasts": [number for part in numbers for number in part.ravel().tolist()],
        "times": frames[1]["ds"].dt.round("s").astype(str).tolist(),
    }


if __name__ == "__main__":
    for name, make in CASES.items():
        make().save(FOLDER / f"{name}.npz")
        (FOLDER / f"{name}.json").write_text(json.dumps(results(make())) + "\n")
