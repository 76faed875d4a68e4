"""Checks that an installed copy runs on the engine named in the argument, and does the main job."""

import subprocess
import sys
import sysconfig
import tempfile
from importlib.resources import files
from pathlib import Path

import polars as pl

import greyfast as gf

assert Path(gf.__file__).is_relative_to(sysconfig.get_path("platlib")), gf.__file__
assert gf.info()["engine"] == sys.argv[1], gf.info()
assert files("greyfast").joinpath("py.typed").is_file()

table = pl.DataFrame({"unique_id": "a", "ds": range(5), "y": [2.874, 3.278, 3.337, 3.39, 3.679]})
assert gf.forecast(table, gf.GM11(), h=2)["GM11"].round(4).to_list() == [3.7507, 3.8928]

with tempfile.TemporaryDirectory() as folder:
    table.write_csv(Path(folder, "table.csv"))
    program = Path(sysconfig.get_path("scripts"), "greyfast")
    printed = subprocess.check_output([program, "forecast", "table.csv"], cwd=folder)
    miss = pl.read_csv(printed)["AutoGrey"] - gf.forecast(table)["AutoGrey"]
    assert miss.abs().max() < 1e-6, printed
    # The report needs the package's data files.
    subprocess.run([program, "report", "table.csv"], cwd=folder, check=True)
