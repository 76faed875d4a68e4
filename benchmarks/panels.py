"""Ten real panels that the default was never trained on, cut into windows; and three of M4's."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from competitions import Setting

import greyfast as gf

WINDOWS = 450  # about so many from each panel
QUANTILES = np.array([0.1, 0.5, 0.9])
LEVELS = [80, 95]

# The file, the season where the file has no dates, the horizon and the readings of history.
JUDGES = {
    "hospital": ("hospital_monthly", 12, 12, 72),
    "car parts": ("carparts_monthly", 12, 12, 39),
    "NN3": ("nn3_monthly", 12, 18, 126),
    "retail": ("aus_retail_monthly", None, 12, 60),
    "prescriptions": ("pbs_monthly", None, 12, 60),
    "tourism": ("aus_tourism_quarterly", None, 8, 40),
    "NN5": ("nn5_daily", 7, 28, 200),
    "InSAR": ("egms_insar", None, 30, 150),
    "groundwater": ("groundwater_swiss_daily", None, 90, 1500),
    "engine wear": ("cmapss_fd001", 1, 20, 100),
}

# The season, the lag of MASE's scale, and the sMAPE and MASE of the competition's Naive2.
M4 = {
    "yearly": (1, 1, 16.342, 3.974),
    "weekly": (52, 1, 9.161, 2.777),
    "hourly": (24, 24, 18.383, 2.395),
}


class Windows(NamedTuple):
    history: list
    future: np.ndarray
    season: int | None
    t: list | None
    at: np.ndarray | None

    @property
    def h(self):
        return self.future.shape[1]

    def forecast(self, **options):
        """AutoGrey's forecast, lower bounds and upper bounds."""
        when = {"h": self.h} if self.t is None else {"t": self.t, "at": self.at}
        return gf.AutoGrey(self.season, **options).forecast(self.history, level=LEVELS, **when)

    def scores(self, forecast, lower, upper):
        """The scaled absolute error and pinball loss, and each band's coverage in percent."""
        scale = np.array([[mean_change(x)] for x in self.history])
        errors = (self.future - np.array([lower[0], forecast, upper[0]])) / scale
        share = QUANTILES[:, None, None]
        inside = (lower <= self.future) & (self.future <= upper)
        return (
            np.nanmean(abs(errors[1])),
            np.nanmean(np.maximum(share * errors, (share - 1) * errors)),
            *(100 * inside[:, ~np.isnan(self.future)].mean(axis=1)),
        )


def mean_change(x):
    return abs(np.diff(x[~np.isnan(x)])).mean()


def load(corpus, name):
    """Three origins a horizon apart, or more in a panel of few series, each with its own sample."""
    file, season, h, length = JUDGES[name]
    table = pl.read_parquet(Path(corpus) / "judge" / f"{file}.parquet").sort("unique_id", "ds")
    series = [_readings(part) for part in table.partition_by("unique_id")]
    origins, random = max(3, WINDOWS // len(series)), np.random.default_rng(0)
    windows = []
    for origin in range(1, origins + 1):
        for i in random.permutation(len(series))[: WINDOWS // origins]:
            t, y = series[i]
            cut = max(0, len(y) - origin * h)
            past, ahead = slice(max(0, cut - length), cut), slice(cut, cut + h)
            if cut >= length // 3 and mean_change(y[past]) > 0:
                windows.append((y[past], y[ahead], t[past], t[ahead]))
    history, future, t, at = map(list, zip(*windows, strict=True))
    dates = (None, None) if season else (t, np.array(at))
    return Windows(history, np.array(future), season, *dates)


def _readings(table):
    """Numbered steps that have no row get NaN."""
    t, y = table["ds"].to_numpy(), table["y"].to_numpy()
    if t.dtype.kind == "M":
        return t, y
    filled = np.full(t[-1] - t[0] + 1, np.nan)
    filled[t - t[0]] = y
    return np.arange(filled.size), filled


def load_m4(corpus, kind):
    season, lag, _, _ = M4[kind]
    table = pl.read_parquet(Path(corpus) / "train" / f"m4_{kind}.parquet").sort("unique_id", "ds")
    history, future = (
        [*map(np.array, part.group_by("unique_id", maintain_order=True).agg("y")["y"].to_list())]
        for part in (table.filter(split="train"), table.filter(split="test"))
    )
    scale = np.array([abs(x[lag:] - x[:-lag]).mean() for x in history])
    return Setting(history, np.array(future), scale, season)


def chronos():
    """A function that gives Chronos-2's forecast and bounds, as `Windows.forecast` does ours."""
    from chronos import Chronos2Pipeline

    pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2")

    def forecast(history, h):
        shares = [0.5, 0.1, 0.025, 0.9, 0.975]
        inputs = [np.array(x, np.float32) for x in history]
        found, _ = pipeline.predict_quantiles(inputs, h, quantile_levels=shares)
        found = np.array([each[0].numpy() for each in found], float).transpose(2, 0, 1)
        return found[0], found[1:3], found[3:]

    return forecast
