"""What a model learnt under format 1 keeps its forecasts, though its times now read otherwise."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from saved import exact_cases as cases

import greyfast as gf

pytestmark = [
    pytest.mark.usefixtures("engine"),
    pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning"),
]


@pytest.mark.parametrize("name", ["naive", "zoned", "freq", "beside_autogrey"])
def test_the_forecasts_are_those_that_it_gave(name, tmp_path):
    expected = json.loads((cases.FOLDER / f"{name}.json").read_text())
    fit = gf.load(cases.FOLDER / f"{name}.npz")
    fit.save(tmp_path / "again.npz")
    for found in map(cases.results, [fit, gf.load(tmp_path / "again.npz")]):
        assert_allclose(found["forecasts"], expected["forecasts"], rtol=1e-6)
        assert found["times"] == expected["times"]

    anew = cases.results(cases.CASES[name]())["forecasts"]
    assert not np.allclose(anew, expected["forecasts"], rtol=1e-3, equal_nan=True)


def test_autogrey_alone_is_read_by_the_rules_of_today():
    found = gf.load(cases.FOLDER / "autogrey.npz").predict(7)
    assert_frame_equal(found, gf.forecast(cases.table(), h=7))
