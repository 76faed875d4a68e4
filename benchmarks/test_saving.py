import numpy as np
import pytest
from conftest import OURS
from inputs import growing_series

import greyfast as gf

COUNT, LENGTH = 1_000_000, 12
BARE = "numpy, the arrays alone"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    fit, path = (
        gf.GM11().fit(growing_series(COUNT, LENGTH)),
        tmp_path_factory.mktemp("fit") / "a.npz",
    )
    fit.save(path)
    return fit, path


def read_arrays(path):
    with np.load(path) as members:
        return [members[name] for name in members if not name.endswith(".json")]


@pytest.mark.parametrize("contender", [OURS, BARE])
def test_save(race, saved, tmp_path, contender):
    """greyfast also waits for the disk, so that a crash cannot leave half a file."""
    (fit, original), path = saved, tmp_path / "b.npz"
    arrays = read_arrays(original)
    work = (lambda: fit.save(path)) if contender == OURS else lambda: np.savez(path, *arrays)
    race(f"Saving GM11, {COUNT:,} series of {LENGTH}, per series", contender, work, COUNT)
    assert all(map(np.array_equal, read_arrays(path), arrays))


@pytest.mark.parametrize("contender", [OURS, BARE])
def test_load(race, saved, contender):
    fit, path = saved
    load = gf.load if contender == OURS else read_arrays
    name = f"Loading GM11, {COUNT:,} series of {LENGTH}, per series"
    loaded = race(name, contender, lambda: load(path), COUNT)
    if contender == OURS:
        np.testing.assert_array_equal(loaded.predict(), fit.predict())
    else:
        assert loaded[0].size == COUNT * LENGTH
