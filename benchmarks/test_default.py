import numpy as np
import pytest
from conftest import OURS
from test_frames import LIBRARIES, long_table

import greyfast as gf

H, SAMPLE = 6, 200


@pytest.mark.parametrize("contender", [OURS, "AutoETS", "AutoTheta", "cross_validate, 3 windows"])
@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("keys", ["integers", "string ids and dates"])
def test_the_default_frame_to_frame(race, keys, library, contender):
    table, freq = long_table(keys)
    name = f"AutoGrey, {library} frame to frame, {keys}, series of 12, per series"
    if contender.startswith("Auto"):
        peer = pytest.importorskip("statsforecast")
        table = table[: 12 * SAMPLE]  # its time for a series does not depend on how many there are
        freq = "1mo" if (library, freq) == ("polars", "MS") else freq
        model = getattr(pytest.importorskip("statsforecast.models"), contender)()
        work = lambda: peer.StatsForecast([model], freq, n_jobs=1).forecast(df=df, h=H)  # noqa: E731
        targets = {"at_least": 2000}
    elif contender == OURS:
        work, targets = lambda: gf.forecast(df, h=H), {}
    else:
        work, targets = lambda: gf.cross_validate(df, h=H), {"at_most": 4}
    df = LIBRARIES[library](table)
    result = race(name, contender, work, len(table) // 12, **targets)
    assert np.isfinite(result[result.columns[-1]].to_numpy()).all()
    assert len(result) == len(table) // 12 * H * (3 if "at_most" in targets else 1)
