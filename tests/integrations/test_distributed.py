"""Dask and Spark give what a local call gives, however the rows are spread."""

import inspect
import os
import pickle
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import psutil
import pyarrow as pa
import pytest
import test_examples
from clusters import LOOPBACK, dask_client, spark_session
from samples import growing

import greyfast as gf
from greyfast.integrations.distributed import spark as spark_backend

pytestmark = pytest.mark.filterwarnings("ignore::greyfast.ForecastWarning")

MONTHS = pd.date_range("2020-01-01", periods=12, freq="MS")


def long_table(count=30, times=MONTHS, ids=None):
    """Its rows are in random order, so that every series is spread over the partitions."""
    ids = [f"site-{i}" for i in range(count)] if ids is None else ids
    table = pd.DataFrame({"unique_id": ids}).merge(pd.DataFrame({"ds": times}), how="cross")
    table["y"] = growing(len(ids), len(times)).ravel()
    return table.sample(frac=1, random_state=0, ignore_index=True)


def with_drivers(count=30):
    """The readings with a driver, and the driver's next three values."""
    table = long_table(count, np.arange(15), ids=np.arange(count))
    table["load"] = table["y"] ** 0.9 + table["ds"] % 3
    return table[table["ds"] < 12], table[table["ds"] >= 12].drop(columns="y")


class Dask:
    kind = dd.DataFrame

    def spread(self, table, partitions=4):
        return dd.from_pandas(table.reset_index(drop=True), npartitions=partitions, sort=False)

    def collect(self, frame):
        parts = dask.compute(*frame.to_delayed())
        for part in parts:
            assert list(map(str, part.dtypes)) == list(map(str, frame.dtypes))
        return pd.concat(parts)

    def local(self, function, df, **options):
        options = {name: self._computed(value) for name, value in options.items()}
        return function(df.compute(), **options)

    def _computed(self, value):
        return value.compute() if isinstance(value, self.kind) else value


class Spark:
    def __init__(self, session):
        from pyspark.sql import DataFrame

        self.session, self.kind = session, DataFrame

    def spread(self, table, partitions=4):
        from pyspark.sql.pandas.types import from_arrow_schema

        table = pa.Table.from_pandas(table, preserve_index=False)
        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
        return self.session.createDataFrame(table, schema)

    def collect(self, frame):
        return self._computed(frame).to_pandas()

    def local(self, function, df, **options):
        options = {name: self._computed(value) for name, value in options.items()}
        result = function(self._computed(df), **options)
        return [t.to_pandas() for t in result] if isinstance(result, tuple) else result.to_pandas()

    def _computed(self, value):
        if not isinstance(value, self.kind):
            return value
        table = value.toArrow()
        zoned = pa.timestamp("us", self.session.conf.get("spark.sql.session.timeZone"))
        fields = [f.with_type(zoned) if getattr(f.type, "tz", None) else f for f in table.schema]
        return table.cast(pa.schema(fields))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with dask_client(tmp_path_factory.mktemp("dask")) as client:
        yield client


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with spark_session(tmp_path_factory.mktemp("spark")) as session:
        # Left alone, Spark would merge such small partitions into one.
        session.conf.set("spark.sql.adaptive.coalescePartitions.enabled", "false")
        session.conf.set("spark.sql.shuffle.partitions", "4")
        yield session


@pytest.fixture(params=["dask", "dask threads", "spark"])
def backend(request):
    if request.param == "spark":
        yield Spark(request.getfixturevalue("spark"))
        return
    threads = {"scheduler": "threads", "dataframe.shuffle.method": "disk"}
    if request.param == "dask":
        request.getfixturevalue("client")
    with dask.config.set(threads if request.param == "dask threads" else {}):
        yield Dask()


def assert_same_rows(result, expected):
    keys = list(expected.columns[:3])
    result, expected = (
        table.astype({keys[0]: object}).sort_values(keys, ignore_index=True)
        for table in (result, expected)
    )
    pd.testing.assert_frame_equal(result, expected, check_exact=True)


def check(backend, df, function=gf.forecast, **options):
    """Asserts that the lazy result equals the local one to the bit, and returns it."""
    lazy, expected = function(df, **options), backend.local(function, df, **options)
    if not options.get("return_status"):
        lazy, expected = [lazy], [expected]
    assert all(isinstance(frame, backend.kind) for frame in lazy)
    results = list(map(backend.collect, lazy))
    for result, table in zip(results, expected, strict=True):
        assert_same_rows(result, table)
    return results[-1]


def test_failed_series_keep_their_rows_and_are_found_by_status(backend):
    table = long_table()
    table = table[(table["unique_id"] != "site-1") | (table["ds"] < MONTHS[2])].copy()
    table.loc[table["unique_id"] == "site-2", "y"] = np.inf
    table.loc[table["ds"] == MONTHS[5], "y"] = np.nan
    df = backend.spread(table.assign(note="unused"))
    status = check(backend, df, models=[gf.GM11(), gf.Drift()], h=3, return_status=True)
    failed = status[status["GM11"] != "ok"].set_index("unique_id")["GM11"]
    assert failed.to_dict() == {"site-1": "too_short", "site-2": "infinite"}
    rescued = check(backend, df, models=gf.GM11(), fallback=gf.Naive())
    assert set(rescued["unique_id"][rescued["GM11"].isna()]) == {"site-2"}


def test_the_default_model_with_levels(backend):
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    table = pd.concat([long_table(), long_table(times=months, ids=list("abcdefg"))])
    result = check(backend, backend.spread(table), level=[80, 95])
    assert result.shape == (37 * 6, 7)
    assert result.notna().all(axis=None)


@pytest.mark.parametrize("options", [{}, {"freq": "MS", "level": 80, "step_size": 2}], ids=str)
def test_cross_validation(backend, options):
    table = pd.concat([long_table(), long_table(times=MONTHS[:2], ids=["young"])])
    options = {"models": [gf.GM11(), gf.AutoGrey()], "h": 2, "return_status": True, **options}
    status = check(backend, backend.spread(table), gf.cross_validate, **options)
    assert set(status["unique_id"][status["GM11"] != "ok"]) == {"young"}


def test_cross_validation_finds_the_drivers(backend):
    df = backend.spread(with_drivers()[0])
    result = check(backend, df, gf.cross_validate, models=gf.GMC1N(), h=2, n_windows=2)
    assert len(result) == 30 * 2 * 2
    with pytest.raises(ValueError, match="n_windows"):
        gf.cross_validate(df, n_windows=0)


def test_any_column_names_and_times_to_forecast(backend):
    names = {"id_col": "测点 `a`", "time_col": "t.day", "target_col": "order"}
    df = backend.spread(long_table(times=[0, 9, 21, 30, 44]).set_axis(names.values(), axis=1))
    result = check(backend, df, models=gf.GM11(alias="a.b"), at=[50, 75], **names)
    assert set(result["t.day"]) == {50, 75}


@pytest.mark.parametrize(
    ("ids", "times"),
    [
        (np.arange(9, dtype="int32"), np.linspace(0, 2, 9)),
        (2**60 + np.arange(9), pd.bdate_range("2024-01-01", periods=9)),
        (np.arange(9) / 2, pd.to_timedelta(np.arange(9), "h")),
        (pd.Categorical(list("abcdefghi")), pd.date_range("2024-03-22", periods=9, tz="UTC")),
    ],
    ids=lambda values: str(values.dtype),
)
def test_ids_and_times_keep_their_types(backend, ids, times):
    df = backend.spread(long_table(times=times, ids=ids))
    result = gf.forecast(df, gf.GM11())
    assert list(map(str, result.dtypes))[:2] == list(map(str, df.dtypes))[:2]
    check(backend, df, models=gf.GM11())


def test_dates_and_decimals(backend):
    table = long_table(9, MONTHS.date)
    table["y"] = [Decimal(f"{value:.3f}") for value in table["y"]]
    with dask.config.set({"dataframe.convert-string": False}):
        result = check(backend, backend.spread(table), models=gf.GM11(), h=1, freq="MS")
    assert set(result["ds"]) == {date(2021, 1, 1)}


def test_small_integer_times_are_widened_in_every_partition(backend):
    table = long_table(9, np.arange(5, dtype="int8"))
    table.loc[table["unique_id"] == "site-0", "ds"] += 122
    assert check(backend, backend.spread(table), models=gf.GM11())["ds"].max() == 132


def test_days_follow_the_wall_clock_over_a_change_of_the_clocks(backend):
    days = pd.date_range("2024-03-22 09:00", periods=12, tz="Europe/Berlin")
    if isinstance(backend, Spark):
        backend.session.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        result = check(backend, backend.spread(long_table(9, days[:8])), models=gf.GM11(), h=4)
    finally:
        if isinstance(backend, Spark):
            backend.session.conf.set("spark.sql.session.timeZone", "UTC")
    assert set(result["ds"]) == set(days[8:])


@pytest.mark.parametrize("count", [0, 1])
def test_empty_partitions_have_the_same_schema(backend, count):
    df = backend.spread(long_table(3, ids=np.arange(3)))
    df = df[df["unique_id"] < count]
    status = check(backend, df, models=gf.GM11(), freq="MS", return_status=True)
    assert len(status) == count


@pytest.mark.parametrize("duplicates", [None, "first", "last", "mean"])
def test_duplicates_are_settled_in_the_order_of_the_rows(backend, duplicates):
    table = long_table()
    copies = [table.assign(y=table["y"] * factor) for factor in (1, 1.1, 0.7)]
    df = backend.spread(pd.concat(copies).sample(frac=1, random_state=1), 7)
    result = check(backend, df, models=gf.Drift(), duplicates=duplicates)
    assert result["Drift"].isna().all() == (duplicates is None)


def test_a_freq_that_some_series_contradict_fails_only_those(backend):
    """They are just under half of the table, and so over half of some partitions."""
    odd = [f"odd-{i}" for i in range(29)]
    ends = long_table(times=MONTHS + pd.offsets.MonthEnd(), ids=odd)
    df = backend.spread(pd.concat([long_table(30), ends]), 9)
    status = check(backend, df, models=gf.GM11(), freq="MS", return_status=True)
    assert set(status["unique_id"][status["GM11"] == "wrong_freq"]) == set(odd)


def test_a_freq_that_half_of_all_series_contradict_is_an_error(backend):
    ends = long_table(times=MONTHS + pd.offsets.MonthEnd(), ids=["x", "y", "z"])
    result = gf.forecast(backend.spread(pd.concat([long_table(3), ends])), gf.GM11(), freq="ME")
    with pytest.raises(Exception, match=r"freq='ME' contradicts .* month starts"):
        backend.collect(result)


@pytest.mark.parametrize("kind", ["distributed", "pandas", "polars"])
def test_drivers_meet_their_series(backend, kind):
    past, future = with_drivers()
    future = future[future["unique_id"] % 10 == 3].astype({"unique_id": "int16"})
    make = {"distributed": lambda t: backend.spread(t, 2), "polars": pl.from_pandas}
    X_df = make.get(kind, pd.DataFrame)(future)
    options = {"models": [gf.GMC1N(), gf.Naive()], "h": 3, "return_status": True}
    status = check(backend, backend.spread(past, 5), X_df=X_df, **options)
    assert set(status["unique_id"][status["GMC1N"] != "missing_driver"]) == {3, 13, 23}


def test_drivers_that_cover_no_series_are_an_error(backend):
    past, future = with_drivers()
    result = gf.forecast(backend.spread(past), gf.GMC1N(), h=4, X_df=future, X_cols=["load"])
    with pytest.raises(Exception, match="1 more rows of future drivers"):
        backend.collect(result)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"h": 0}, ValueError, "horizon"),
        ({"horizon": 3}, TypeError, "unexpected keyword"),
        ({"models": "GM11"}, TypeError, "must be a forecaster"),
        ({"models": [gf.GM11(), gf.GM11()]}, ValueError, "alias="),
        ({"models": gf.GM1N()}, ValueError, "needs drivers"),
        ({"id_col": "site"}, ValueError, r"id_col= .*'note'"),
        ({"time_col": "note"}, TypeError, "dates or numbers"),
        ({"target_col": "note"}, TypeError, "must hold numbers"),
        ({"freq": "fortnight"}, ValueError, "not a frequency"),
        ({"at": [3]}, TypeError, "must hold dates"),
        ({"duplicates": "sum"}, ValueError, "duplicates"),
        ({"fallback": "Naive"}, TypeError, "fallback"),
        ({"X_df": [1, 2]}, TypeError, "X_df must be"),
        ({"models": gf.GM1N(), "X_df": pd.DataFrame({"y2": [1]})}, ValueError, "no column"),
    ],
)
def test_bad_arguments_fail_at_the_call(backend, options, error, message):
    df = backend.spread(long_table(2).assign(note="text"))
    with pytest.raises(error, match=message):
        gf.forecast(df, **{"models": gf.GM11(), **options})


@pytest.mark.parametrize("options", [{}, {"freq": "MS", "return_status": True}], ids=str)
def test_nothing_is_read_until_a_result_is_asked_for(backend, options):
    def unreadable(rows):
        raise OSError("the rows were read")

    df = backend.spread(long_table(2))
    if isinstance(backend, Spark):
        df = df.mapInArrow(unreadable, df.schema)
    else:
        df = df.map_partitions(unreadable, meta=df)
    result = gf.forecast(df, gf.GM11(), **options)
    with pytest.raises(Exception, match="the rows were read"):
        backend.collect(result[1] if options else result)


def witness(folder, pause=0.0):
    """A model that leaves a file for each batch that it solves. Workers get its code by value."""

    @dataclass(frozen=True, repr=False)
    class Witness(gf.Drift):
        def _solve(self, grid):
            if grid.series.row_count:
                count = grid.series.row_count
                name = f"{os.getpid()} {gf.info()['threads']} {count} {time.time_ns()}"
                Path(folder, name).touch()
                time.sleep(pause)
            return super()._solve(grid)

        def _forecast_regular(self, data, out):
            return False  # Drift's own kernel would bypass _solve

    return Witness(alias="Drift")


def batches(folder):
    """The process, thread count and number of series of each batch that `witness` solved."""
    return np.array([path.name.split()[:3] for path in folder.iterdir()], int).reshape(-1, 3).T


def test_one_call_on_one_thread_for_each_partition(backend, tmp_path):
    """Spark hands over each of these partitions in several batches of 10,000 rows."""
    table = long_table(7000)
    result = backend.collect(gf.forecast(backend.spread(table), witness(tmp_path)))
    _, threads, series = batches(tmp_path)
    assert (threads.tolist(), series.sum()) == ([1] * 4, 7000)
    expected = gf.forecast(table, gf.Drift())["Drift"]
    np.testing.assert_array_equal(result.sort_values(["unique_id", "ds"])["Drift"], expected)


def test_dask_computes_forecasts_and_statuses_in_one_pass(client, tmp_path):
    dask.compute(gf.forecast(Dask().spread(long_table()), witness(tmp_path), return_status=True))
    assert batches(tmp_path)[2].sum() == 30


@pytest.mark.parametrize("backend", ["dask", "dask threads"], indirect=True)
@pytest.mark.parametrize("kind", [int, str])
def test_dask_categories_that_only_the_partitions_know(backend, kind):
    past, future = (table.astype({"unique_id": kind}) for table in with_drivers(5))
    df = backend.spread(past, 9).astype({"unique_id": "category"})
    result = gf.forecast(df, gf.GMC1N(), h=3, X_df=future).compute()
    assert result["unique_id"].dtype == "category"
    assert_same_rows(result, gf.forecast(past, gf.GMC1N(), h=3, X_df=future))


def test_dask_results_can_be_queried_further(client):
    table = long_table()
    result = gf.forecast(Dask().spread(table), gf.GM11(), h=2)
    late = result[result["ds"] > "2021-01-15"]["GM11"].compute()
    assert len(result) == 60
    assert sorted(late) == sorted(gf.forecast(table, gf.GM11(), h=2)["GM11"][1::2])


def test_a_dask_worker_s_warning_reaches_the_client(client):
    df = Dask().spread(pd.concat([long_table(), long_table(times=MONTHS[:2], ids=["young"])]))
    with pytest.warns(gf.ForecastWarning, match="too_short .id 'young'") as caught:  # noqa: PT031
        gf.forecast(df, gf.GM11()).compute()
        wait_for(lambda: len(caught))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_dask_worker_killed_in_mid_job_changes_nothing(client, tmp_path):
    df = Dask().spread(long_table(400), 8)
    workers = set(client.run(os.getpid).values())
    running = client.compute(gf.forecast(df, witness(tmp_path, pause=0.3)))
    wait_for(lambda: len(batches(tmp_path)[0]) >= 3)
    victim = int(batches(tmp_path)[0][0])
    assert len(workers) == 2
    assert victim in workers
    assert not running.done()
    os.kill(victim, signal.SIGKILL)
    assert_same_rows(running.result(timeout=120), gf.forecast(df.compute(), gf.Drift()))
    assert batches(tmp_path)[2].sum() > 400  # so work was lost, and done again
    client.wait_for_workers(2)


@pytest.mark.parametrize(
    ("session", "zone"), [("GMT+8", "Asia/Shanghai"), ("PST", "America/Los_Angeles")]
)
def test_java_s_names_for_the_session_zone(spark, session, zone):
    months = MONTHS.tz_localize(zone)
    df = Spark(spark).spread(long_table(3, months[:-1]))
    spark.conf.set("spark.sql.session.timeZone", session)
    try:
        seconds = gf.forecast(df, gf.GM11(), h=1).selectExpr("unix_seconds(ds)").collect()
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert {row[0] for row in seconds} == {months[-1].timestamp()}


def test_the_short_names_of_zones_are_java_s(spark):
    moments = pd.to_datetime(["2024-01-15", "2024-07-15"], utc=True)
    for name, zone in dict(spark._jvm.java.time.ZoneId.SHORT_IDS).items():
        ours = spark_backend._SHORT_ZONES[name]
        assert list(map(str, moments.tz_convert(ours))) == list(map(str, moments.tz_convert(zone)))


def test_ids_that_spark_compares_loosely_are_refused(spark):
    df = spark.createDataFrame([("a", 1, 5.0), ("A", 2, 6.0)], ["unique_id", "ds", "y"])
    with pytest.raises(TypeError, match="collation UTF8_LCASE"):
        gf.forecast(df.selectExpr("collate(unique_id, 'UTF8_LCASE') as unique_id", "ds", "y"))


def test_a_distributed_table_needs_its_id(backend):
    with pytest.raises(ValueError, match="no column 'unique_id'"):
        gf.forecast(backend.spread(long_table(1))[["ds", "y"]])


def test_the_clusters_listen_on_loopback_only(client, spark):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in family for each in process.net_connections("tcp")]
    addresses = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
    assert {address.removeprefix("::ffff:") for address in addresses} == {LOOPBACK}


def test_the_code_in_the_docs(client, spark, monkeypatch):
    monkeypatch.setattr("builtins.spark", spark, raising=False)
    test_examples.test_the_code_in_a_page(test_examples.ROOT / "docs" / "distributed.md")


def test_the_functions_still_look_like_themselves():
    assert inspect.signature(gf.cross_validate) == inspect.signature(gf.frames.cross_validate)
    assert gf.forecast.__doc__ == gf.frames.forecast.__doc__
    assert pickle.loads(pickle.dumps(gf.forecast)) is gf.forecast
    with pytest.warns(gf.ForecastWarning) as caught:
        gf.forecast(long_table(times=MONTHS[:2]), gf.GM11())
    assert caught[0].filename == __file__
    loaded = "import sys, greyfast; print({'dask', 'pyspark', 'narwhals'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", loaded], text=True) == "set()\n"
