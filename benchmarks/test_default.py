import numpy as np
import pytest
from conftest import OURS
from test_frames import LIBRARIES, long_table

import greyfast as gf

H, SAMPLE = 6, 200  # a rival's time for a series does not depend on how many there are
BACKTEST = "cross_validate, 3 windows"
RIVALS = {
    True: {"AutoETS": 1500, "AutoTheta": None, "Chronos-2": 7000},
    False: {"AutoETS": 4000},
}


def statsforecast(name, df, freq):
    peer = pytest.importorskip("statsforecast")
    model = getattr(pytest.importorskip("statsforecast.models"), name)()
    return lambda: peer.StatsForecast([model], freq, n_jobs=1).forecast(df=df, h=H, level=[80])


def chronos(table):
    """It takes only pandas, and only dates."""
    pipeline = pytest.importorskip("chronos").Chronos2Pipeline.from_pretrained("amazon/chronos-2")
    pytest.importorskip("torch").set_num_threads(1)
    df = table.assign(ds=table["ds"].to_numpy().astype("M8[D]"))
    columns = {"id_column": "unique_id", "timestamp_column": "ds", "target": "y"}
    return lambda: pipeline.predict_df(
        df, prediction_length=H, quantile_levels=[0.1, 0.5, 0.9], **columns
    )


@pytest.mark.parametrize(
    ("network", "contender"),
    [(network, name) for network, rivals in RIVALS.items() for name in (OURS, BACKTEST, *rivals)],
)
@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("keys", ["integers", "string ids and dates"])
def test_the_default_frame_to_frame(race, keys, library, network, contender):
    (table, freq), model = long_table(keys), gf.AutoGrey(network=network)
    name = f"{model} with a band, {library} frame to frame, {keys}, series of 12, per series"
    targets = {"at_least": RIVALS[network].get(contender)}
    if contender in RIVALS[network]:
        table = table[: 12 * SAMPLE]
    df = LIBRARIES[library](table)
    if contender == OURS:
        work = lambda: gf.forecast(df, model, h=H, level=80)  # noqa: E731
    elif contender == BACKTEST:
        work, targets = lambda: gf.cross_validate(df, model, h=H, level=80), {"at_most": 4}
    elif contender == "Chronos-2":
        work = chronos(table)
    else:
        work = statsforecast(contender, df, "1mo" if (library, freq) == ("polars", "MS") else freq)
    result = race(name, contender, work, len(table) // 12, **targets)
    assert np.isfinite(result[result.columns[-1]].to_numpy()).all()
    assert len(result) == len(table) // 12 * H * (3 if contender == BACKTEST else 1)


@pytest.mark.parametrize("length", [60, 600, 3000])
def test_the_default_on_seasonal_series(race, length):
    random, count = np.random.default_rng(length), 600_000 // length
    y = 100 + 10 * np.sin(np.arange(length) * np.pi / 6) + random.normal(size=(count, length))
    work = lambda: gf.AutoGrey(12).forecast(y, 12, level=80)  # noqa: E731
    forecast, _, _ = race(f"AutoGrey(12), series of {length}, per reading", OURS, work, y.size)
    assert abs(forecast - 100 - 10 * np.sin(np.arange(12) * np.pi / 6)).mean() < 0.6
