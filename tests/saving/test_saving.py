"""Fits come back from a file, or from a pickle, exactly as they were."""

import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import dataclass, is_dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pyarrow as pa
import pytest
from dateutil import tz
from samples import FORECASTERS, growing
from saved import cases

import greyfast as gf
from greyfast.kernels import grey, launch, neural
from greyfast.kernels.neural import Stop
from greyfast.saving import archive
from greyfast.saving.descriptions import known_models
from greyfast.status import Code

pytestmark = pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")

KEPT = sorted(cases.FOLDER.glob("v*/*.npz"))
CURRENT = cases.FOLDER / f"v{archive.VERSION}"


@pytest.fixture
def reopen(tmp_path):
    def through_a_file(fit):
        fit.save(tmp_path / "fit.npz")
        return gf.load(tmp_path / "fit.npz")

    return through_a_file


def exactly(fit):
    return json.dumps(cases.results(fit))


@pytest.mark.parametrize("name", cases.CASES)
def test_every_kind_of_fit_comes_back_exactly(name, reopen, tmp_path):
    fit = cases.make(name)
    loaded = reopen(fit)
    assert type(loaded) is type(fit)
    assert repr(loaded) == repr(fit)
    assert exactly(loaded) == exactly(fit)
    loaded.save(tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == (tmp_path / "fit.npz").read_bytes()
    assert exactly(pickle.loads(pickle.dumps(fit))) == exactly(fit)
    assert exactly(pickle.loads(pickle.dumps(loaded))) == exactly(fit)


@pytest.mark.parametrize("model", FORECASTERS, ids=repr)
def test_a_forecaster_on_disorderly_readings(model, reopen):
    random = np.random.default_rng(1)
    y = growing(9, 14)
    y[random.random(y.shape) < 0.1] = np.nan
    y[3, 5], y[4, 3:] = np.inf, np.nan
    t = random.permuted(np.cumsum(random.uniform(1, 2, y.shape), axis=1), axis=1)
    t[5, 0] = t[5, 1]
    fit = model.fit(y, t=t, fallback=gf.Drift())
    loaded = reopen(fit)
    assert loaded.model == model == pickle.loads(pickle.dumps(model))
    assert exactly(loaded) == exactly(fit)
    np.testing.assert_equal(loaded.predict(at=[20, 31.5]), fit.predict(at=[20, 31.5]))
    np.testing.assert_equal(loaded.interval(3, level=90), fit.interval(3, level=90))
    np.testing.assert_equal(loaded.diagnostics(), fit.diagnostics())
    assert loaded.summary(0) == fit.summary(0)


@pytest.mark.parametrize("y", [np.empty((0, 7)), np.empty((3, 0)), [[1.0], []]])
def test_batches_with_nothing_to_fit(y, reopen):
    fit = gf.Hybrid(gf.GM11(), gf.Lagged(gf.BP(2), lags=2)).fit(y)
    assert exactly(reopen(fit)) == exactly(fit)


@pytest.mark.parametrize("zone", [ZoneInfo("America/Chicago"), tz.gettz("America/Chicago")])
def test_a_zone_keeps_its_summer_time(zone, reopen):
    t = [datetime(2025, 3, day, 9, tzinfo=zone) for day in range(1, 7)]
    in_summer = ["2025-03-12T09:00"]
    expected = gf.Drift().fit(range(6), t=t).predict(at=in_summer)
    assert reopen(gf.Drift().fit(range(6), t=t)).predict(at=in_summer) == expected == [11]


def test_a_million_series(reopen):
    fit = gf.GM11().fit(growing(1_000_000, 5))
    np.testing.assert_array_equal(reopen(fit).predict(2), fit.predict(2))


def test_options_given_as_numpy_values(reopen):
    model = gf.BP(np.array([3, 2]), seed=np.int64(4), goal=np.float32(0.5), dtype=np.float32)
    loaded = reopen(model.fit(cases.TABLE, cases.TARGET))
    assert loaded.model == gf.BP((3, 2), seed=4, goal=0.5, dtype="float32")


def test_a_network_keeps_the_names_of_its_inputs_and_its_members(reopen):
    X = pd.DataFrame(cases.TABLE, columns=["深度", 7, ("a", 1)])
    fit = gf.BP(epochs=3).fit(X, cases.TARGET)
    with pytest.raises(ValueError, match="must have the columns"):
        reopen(fit).predict(X.iloc[:, ::-1])
    np.testing.assert_array_equal(reopen(fit.members[1]).predict(X), fit.members[1].predict(X))


@pytest.mark.parametrize("path", sorted(CURRENT.glob("*.npz")), ids=lambda path: path.stem)
def test_loading_trains_nothing(path, monkeypatch):
    launched = set()

    def watched(kernel, *arguments):
        launched.add(kernel)
        launch.launch(kernel, *arguments)

    for module in (grey, neural):
        monkeypatch.setattr(module, "launch", watched)
    gf.load(path)
    assert launched <= {"grey_path", "predict", "gmdh_predict"}


# The promise that a saved fit opens in every later release. A file under tests/saved is never
# changed once its version is released: a failure here calls for a step in archive.UPGRADES.


@pytest.mark.parametrize("path", KEPT, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_kept_file_gives_what_it_gave_when_it_was_saved(path):
    found = cases.results(gf.load(path))
    before = json.loads(path.with_suffix(".json").read_text())
    if path.stem.startswith("autogrey"):  # it holds only readings, and follows today's recipe
        before = cases.results(cases.make(path.stem))
    for name, expected in before.items():
        if isinstance(expected, str):
            assert found[name] == expected
        else:
            np.testing.assert_allclose(found[name], expected, 1e-7, 1e-9, err_msg=name)


def contents(path):
    with zipfile.ZipFile(path) as members:
        return json.loads(members.read("fit.json"))


def outline(path):
    """Every entry of a file, with each array's type and rank in place of its numbers."""
    with np.load(path) as members:

        def describe(tree):
            array = members[tree["$array"]] if "$array" in tree else None
            return tree if array is None else f"{array.dtype} in {array.ndim}-D"

        return json.loads(members["fit.json"], object_hook=describe)


@pytest.mark.parametrize("name", cases.CASES)
def test_what_is_saved_does_not_change_within_a_version(name, tmp_path):
    gf.load(CURRENT / f"{name}.npz").save(tmp_path / "fit.npz")
    assert outline(tmp_path / "fit.npz") == outline(CURRENT / f"{name}.npz")


def test_every_version_and_every_model_has_a_kept_file():
    assert {path.parent.name for path in KEPT} == {f"v{i + 1}" for i in range(archive.VERSION)}
    models = {name for name in gf.__all__ if is_dataclass(getattr(gf, name))} - {"Forecaster"}
    assert set(known_models()) == models
    saved = "".join(json.dumps(contents(path)) for path in CURRENT.glob("*.npz"))
    assert not {name for name in models if f'"name": "{name}"' not in saved}


def test_the_saved_codes_keep_their_numbers():
    assert " ".join(Code(i).name.lower() for i in range(12)) == (
        "ok suspect too_short infinite not_finite singular unstable overflow pole out_of_domain "
        "collinear diverged"
    )
    stops = " ".join(Stop(i).name.lower() for i in range(6))
    assert stops == "epochs goal gradient validation diverged not_finite"


def test_an_older_file_is_upgraded_step_by_step(monkeypatch):
    def rename(tree):
        tree["fits"][0]["model"]["options"]["alias"] += "+"

    monkeypatch.setattr(archive, "UPGRADES", (*archive.UPGRADES, rename, rename))
    assert gf.load(CURRENT / "gm11.npz").model.alias == "最近++"


# Tables

MOMENTS = [datetime(2025, 3, 1, 9), datetime(2024, 3, 1, 9)]
TEXT, WHOLE, DECIMALS = ["测点\0", "007"], [9, 4], [Decimal("2.50"), Decimal("1.10")]
TIMES, DATES, SPANS = (
    [time(9, 30), time(8)],
    [date(2025, 1, 2), date(1900, 1, 1)],
    [timedelta(2), timedelta(-1)],
)
OBJECTS = [TEXT, WHOLE, [2**70, 1], [2.5, -np.inf], [True, False], [b"\xff", b""], DECIMALS]
OBJECTS += [MOMENTS, TIMES, DATES, SPANS, [UUID(int=2), UUID(int=1)], [(2, "a"), (1, "b")]]
OBJECTS += [["\ud800", "a"], [moment.replace(tzinfo=ZoneInfo("Asia/Tokyo")) for moment in MOMENTS]]

IDS = [
    *(pd.Series(values, dtype=object) for values in OBJECTS),
    *(pd.Series(WHOLE, dtype=kind) for kind in ("int8", "uint64", "Int32", "float32", "Float64")),
    *(pd.Series([True, False], dtype=kind) for kind in ("bool", "boolean", "bool[pyarrow]")),
    *(pd.Series(TEXT, dtype=kind) for kind in ("string[python]", "string[pyarrow]", "category")),
    pd.Series(TEXT, dtype=pd.StringDtype(na_value=np.nan)),
    pd.Series(TEXT, dtype=pd.ArrowDtype(pa.large_string())),
    pd.Series(pd.Categorical(WHOLE, [4, 7, 9], ordered=True)),
    pd.Series(pd.cut([3.5, 1], [0, 2, 4])),
    pd.Series(MOMENTS) + pd.Timedelta(microseconds=1),
    pd.Series(MOMENTS).dt.tz_localize("Asia/Shanghai"),
    pd.Series(MOMENTS).dt.to_period("Q-NOV"),
    pd.Series(SPANS),
    *(pl.Series(values) for values in (TEXT, [True, False], [b"\xff", b""], DECIMALS, TIMES)),
    *(pl.Series(values) for values in (DATES, SPANS, MOMENTS)),
    *(pl.Series(WHOLE, dtype=kind) for kind in (pl.Int8, pl.UInt64, pl.Float32)),
    *(pl.Series(TEXT, dtype=kind) for kind in (pl.Categorical, pl.Enum([*TEXT[::-1], "spare"]))),
    pl.Series(TEXT, dtype=pl.Categorical(pl.Categories("points", "site", pl.UInt8))),
    pl.Series([10**18 + 1, 7]).cast(pl.Datetime("ns", "Asia/Shanghai")),
    *(pa.array(values) for values in (TEXT, [True, False], [b"\xff", b""], DECIMALS, TIMES)),
    *(pa.array(values) for values in (DATES, SPANS, MOMENTS)),
    *(pa.array(WHOLE, kind) for kind in ("int8", "uint64", "float32", "time32[s]", "duration[ns]")),
    *(pa.array(TEXT, kind) for kind in ("large_string", "string_view")),
    *(pa.array(values).dictionary_encode() for values in (TEXT, WHOLE)),
    pa.array([b"zz", b"aa"], pa.binary(2)),
    pa.array([10**18 + 1, 7], pa.timestamp("ns", "Asia/Shanghai")),
]

WEEKS = pd.Series(pd.date_range("2037-09-01 09:00", periods=6, freq="7D", unit="ns"))
ZONES = ["UTC", "Europe/Berlin", ZoneInfo("Europe/Berlin"), UTC, timezone(timedelta(hours=-3.5))]
STEPS = [*range(120, 126)]
CLOCKS = [
    *(pd.Series(STEPS, dtype=kind) for kind in ("int8", "Int64", "float32", "int64[pyarrow]")),
    *(WEEKS.dt.as_unit(unit) for unit in ("s", "ms", "us", "ns")),
    *(WEEKS.dt.tz_localize(zone) for zone in ZONES),
    *(WEEKS.astype(object), WEEKS.dt.date, WEEKS.dt.to_period("W"), WEEKS - WEEKS[0]),
    WEEKS.dt.date.astype("date32[pyarrow]"),
    pd.Series(STEPS, dtype=object),
    *(pl.Series(STEPS, dtype=kind) for kind in (pl.Int8, pl.UInt32, pl.Float64)),
    *(pl.Series(WEEKS).cast(kind) for kind in (pl.Date, pl.Datetime("ms"))),
    pl.Series(WEEKS).dt.replace_time_zone("Europe/Berlin"),
    pl.Series(WEEKS - WEEKS[0]),
    *(pa.array(STEPS, kind) for kind in ("int8", "uint64", "float64", "duration[s]", "date32")),
    pa.array(WEEKS.dt.date, "date64"),
    *(pa.array(WEEKS, pa.timestamp("s", zone)) for zone in (None, "Europe/Berlin", "-03:30")),
]


def library_and_type(column):
    library = type(column).__module__.partition(".")[0]
    return f"{library}-{getattr(column, 'type', None) or column.dtype}"


def table_with(name, column, rows):
    columns = {"unique_id": cases.twice(2, 1), "ds": cases.STEPS, "y": cases.Y[:12]}
    if isinstance(column, pd.Series):
        return pd.DataFrame({**columns, name: column.take(rows).reset_index(drop=True)})
    if isinstance(column, pl.Series):
        return pl.DataFrame({**columns, name: column.gather(rows)})
    return pa.table({**columns, name: pa.concat_arrays([column.slice(row, 1) for row in rows])})


def assert_same_tables(loaded, fit):
    for result in (lambda f: f.predict(30), lambda f: f.fitted, lambda f: f.diagnostics()):
        found, expected = result(loaded), result(fit)
        if isinstance(expected, pd.DataFrame):
            pd.testing.assert_frame_equal(found, expected, check_exact=True)
        elif isinstance(expected, pl.DataFrame):
            polars.testing.assert_frame_equal(found, expected, check_exact=True)
        else:
            assert found.equals(expected)


@pytest.mark.parametrize("ids", IDS, ids=library_and_type)
def test_each_type_of_id(ids, reopen):
    fit = gf.fit(table_with("unique_id", ids, cases.twice(0, 1)), gf.GM11())
    assert_same_tables(reopen(fit), fit)
    assert_same_tables(pickle.loads(pickle.dumps(fit)), fit)


@pytest.mark.parametrize("times", CLOCKS, ids=library_and_type)
def test_each_type_of_time(times, reopen):
    fit = gf.fit(table_with("ds", times, cases.STEPS), gf.GM11())
    assert_same_tables(reopen(fit), fit)
    assert_same_tables(pickle.loads(pickle.dumps(fit)), fit)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("rows", [0, 6])
def test_a_table_of_no_series_or_one(make, rows, reopen):
    fit = gf.fit(cases.long_table(make, cases.NAMES, cases.DATES)[:rows], gf.GM11())
    assert exactly(reopen(fit)) == exactly(fit)


def test_columns_that_are_named_by_numbers(reopen):
    df = cases.long_table(pd.DataFrame, cases.NAMES, cases.DATES).set_axis([0, 1, 2], axis=1)
    fit = gf.fit(df, gf.GM11(), id_col=0, time_col=1, target_col=2)
    assert_same_tables(reopen(fit), fit)


# What cannot be saved is refused before anything is written.


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError("No space left on device")

    path = tmp_path / "fit.npz"
    path.write_bytes(b"old")
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(OSError, match="No space"):
        cases.make("gm11").save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_model_of_the_users_own_is_refused(tmp_path):
    @dataclass(frozen=True, repr=False)
    class GM11(gf.GM11):
        pass

    with pytest.raises(TypeError, match="not one of greyfast's models"):
        GM11().fit(cases.Y).save(tmp_path / "fit.npz")


def test_ids_of_an_unknown_type_are_refused(tmp_path):
    ids = cases.twice(tmp_path / "a", tmp_path / "b")
    with pytest.raises(TypeError, match="turn it into text"):
        cases.frame_fit(pd.DataFrame, ids, cases.STEPS).save(tmp_path / "fit.npz")


def test_the_deepest_model_loads_and_a_deeper_is_not_saved(reopen):
    model = gf.GM11()
    for _ in range(7):
        model = gf.Rolling(model)
    assert reopen(model.fit(cases.Y)).model == model
    with pytest.raises(ValueError, match="nested at most 8 deep"):
        reopen(gf.Rolling(model).fit(cases.Y))


def test_an_early_stop_saves_no_room_for_unused_epochs(tmp_path):
    gf.BP(2, epochs=1_000_000, goal=10).fit(cases.TABLE, cases.TARGET).save(tmp_path / "fit.npz")
    assert (tmp_path / "fit.npz").stat().st_size < 10_000


def test_a_fit_to_arrays_loads_without_a_table_library():
    code = "import sys, greyfast; greyfast.load(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, CURRENT / "hybrid.npz"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "greyfast.loading" in modules
    assert not {"narwhals", "pandas", "polars", "pyarrow"} & set(modules)
