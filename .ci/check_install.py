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
    command = [Path(sysconfig.get_path("scripts"), "greyfast"), "forecast", "table.csv"]
    printed = subprocess.check_output([*command, "--horizon", "2"], cwd=folder)
    expected = gf.forecast(table, h=2)["AutoGrey"]
    assert ((pl.read_csv(printed)["AutoGrey"] - expected).abs() < 1e-6).all(), printed
    subprocess.run([*command, "-o", "report.html"], cwd=folder, check=True)  # needs package data
