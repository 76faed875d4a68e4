"""What the command makes of absent rows, and of a `--freq` that some series contradict."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from greyfast.cli import main
from greyfast.files import table

pytestmark = pytest.mark.usefixtures("engine")


@pytest.fixture
def run(tmp_path, capfd):
    def run(rows, *options):
        days = [(name, date(2022, 1, 1) + timedelta(int(day)), y) for name, day, y in rows]
        pl.DataFrame(days, ["id", "date", "y"], orient="row").write_csv(tmp_path / "in.csv")
        return main(["forecast", str(tmp_path / "in.csv"), *options]), *capfd.readouterr()

    return run


@pytest.mark.parametrize("result_cells", [10, 10**6])
def test_absent_rows(run, monkeypatch, result_cells):
    monkeypatch.setattr(table, "RESULT_CELLS", result_cells)
    random = np.random.default_rng(0)
    sold = (random.random(120) < 0.37) * random.integers(2, 9, 120)
    rows = [(name, day, int(sold[day])) for name in "ab" for day in np.flatnonzero(sold)]
    code, _, err = run(rows)
    assert code == 0
    assert "2 series (id 'a', 'b'): many periods have no row" in err
    assert "pass --absent zero" in err

    code, out, err = run(rows, "--absent", "zero", "--freq", "D", "-H", "14")
    assert (code, "no row" in err) == (0, False)
    days = np.arange(np.flatnonzero(sold)[0], np.flatnonzero(sold)[-1] + 1)
    assert out == run([(name, day, int(sold[day])) for name in "ab" for day in days], "-H", "14")[1]


@pytest.mark.parametrize("result_cells", [50, 10**6])
@pytest.mark.parametrize(("weekly", "expected"), [(3, 3), (5, 2)])
def test_freq_is_judged_by_the_whole_file(run, monkeypatch, result_cells, weekly, expected):
    monkeypatch.setattr(table, "RESULT_CELLS", result_cells)
    rows = [(f"s{i}", k * (7 if i < weekly else 1), k + 0.5) for i in range(10) for k in range(6)]
    code, out, err = run(rows, "--freq", "D")
    assert code == expected
    assert ("contradicts the times" in err) == (code == 2)
    if result_cells > 50:
        assert (out == "") == (code == 2)
