import pickle
from datetime import date

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from dateutil.tz import tzoffset, tzutc
from numpy.testing import assert_array_equal
from samples import growing

import greyfast as gf

pytestmark = pytest.mark.usefixtures("engine")

Y = growing(4, 8)
IDS = ["a", "b10", "b9", "c"]
MONTHS = pd.date_range("2020-01-01", periods=10, freq="MS")
LIBRARIES = {
    "pandas": lambda df: df,
    "pandas, nullable": lambda df: df.convert_dtypes(),
    "pandas, arrow": lambda df: df.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "pyarrow": lambda df: pa.Table.from_pandas(df, preserve_index=False),
}
ORDERS = {
    "sorted": lambda df: df,
    "grouped": lambda df: df.iloc[np.r_[16:32, 0:16]],
    "appended": lambda df: df.iloc[np.r_[0:4, 8:32, 4:8]],
    "by date": lambda df: df.sort_values("ds"),
    "shuffled": lambda df: df.sample(frac=1, random_state=0),
}


@pytest.fixture(params=LIBRARIES)
def convert(request):
    return LIBRARIES[request.param]


def table(ids=IDS, times=MONTHS[:8]):
    ids, times = pd.Series(ids), pd.Series(times)
    columns = {"unique_id": ids.repeat(8).array, "ds": pd.concat([times] * 4).array}
    return pd.DataFrame({**columns, "y": Y.ravel()})


def columns(native):
    return nw.from_native(native).to_dict(as_series=False)


def assert_like(result, given):
    assert type(result) is type(given)
    for name in "unique_id", "ds":
        assert nw.from_native(result).schema[name] == nw.from_native(given).schema[name]


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
@pytest.mark.parametrize(
    "ids", [IDS, [3, 5, 10, 200], pd.Categorical(IDS)], ids=["str", "int", "cat"]
)
def test_a_table_gives_what_its_arrays_give(convert, ids, order):
    df = convert(order(table(ids)))
    result = gf.forecast(df, [gf.GM11(), gf.Naive()], h=2)
    assert_like(result, df)
    assert columns(result) == {
        "unique_id": np.repeat(ids, 2).tolist(),
        "ds": MONTHS[8:].tolist() * 4,
        "GM11": gf.GM11().forecast(Y, 2).ravel().tolist(),
        "Naive": np.repeat(Y[:, -1], 2).tolist(),
    }


@pytest.mark.parametrize(
    "times",
    [
        np.arange(2001, 2011, dtype=np.int16),
        np.arange(10) / 4 + 0.1,
        MONTHS.date,
        MONTHS.as_unit("ms"),
        MONTHS.tz_localize("Europe/Berlin"),
        MONTHS.tz_localize("+08:00"),
    ],
    ids=["int16", "float", "date", "ms", "zone", "offset"],
)
def test_the_time_column_keeps_its_type(convert, times):
    df = convert(table(times=times[:8]))
    result = gf.forecast(df, gf.GM11(), 2)
    assert_like(result, df)
    expected = pytest.approx(times[8:]) if times.dtype == float else list(times[8:])
    assert columns(result)["ds"][:2] == expected
    assert columns(result)["GM11"] == gf.GM11().forecast(Y, 2).ravel().tolist()


def test_whole_times_round_the_mean_interval():
    t = [0, 3, 5, 10]
    result = gf.forecast(pl.DataFrame({"unique_id": 1, "ds": t, "y": t}), gf.Drift(), 3)
    assert result["ds"].to_list() == [13, 17, 20]
    assert result["Drift"].to_list() == pytest.approx([13, 17, 20])


def test_times_that_outgrow_their_type():
    df = table(times=np.arange(120, 128, dtype=np.int8))
    assert gf.forecast(df, gf.Naive(), 1)["ds"].tolist() == [128] * 4


def test_at_and_other_column_names(convert):
    df = convert(table().set_axis(["site", "day", "mm"], axis=1))
    names = {"id_col": "site", "time_col": "day", "target_col": "mm"}
    result = columns(gf.forecast(df, gf.GM11(), at=[date(2020, 10, 1)], **names))
    assert result["day"] == [MONTHS[9]] * 4
    assert result["GM11"] == pytest.approx(gf.GM11().forecast(Y, 2)[:, 1])


def test_failures_are_named_by_id_in_one_warning(convert):
    df = table()
    df.loc[9:15, "y"] = np.nan
    df.loc[17, "ds"] = pd.NaT
    df = convert(ORDERS["grouped"](df))
    with pytest.warns(gf.ForecastWarning, match="too_short .id 'b10'") as caught:
        _, status = gf.forecast(df, [gf.GM11(), gf.Naive()], return_status=True)
    assert len(caught) == 1
    assert columns(status) == {
        "unique_id": IDS,
        "GM11": ["ok", "too_short", "missing_time", "ok"],
        "Naive": ["ok", "ok", "missing_time", "ok"],
    }


def test_first_and_last_follow_the_order_of_the_rows(convert):
    df = convert(pd.DataFrame({"unique_id": [1, 2] * 3, "ds": [1, 0, 0, 0, 1, 0], "y": range(6)}))
    assert columns(gf.forecast(df, gf.Naive(), 1, duplicates="first"))["Naive"] == [0, 1]
    assert columns(gf.forecast(df, gf.Naive(), 1, duplicates="last"))["Naive"] == [4, 5]


def test_fit(convert):
    df, models, arrays = (
        convert(ORDERS["grouped"](table())),
        [gf.GM11(), gf.Drift()],
        gf.GM11().fit(Y),
    )
    fit = pickle.loads(pickle.dumps(gf.fit(df, models)))
    assert columns(fit.predict(3)) == columns(gf.forecast(df, models, 3))
    assert columns(fit.status) == {"unique_id": IDS, "GM11": ["ok"] * 4, "Drift": ["ok"] * 4}
    assert_array_equal(columns(fit.params)["GM11-a"], arrays.params["a"])
    assert_array_equal(columns(fit.fitted)["y"], Y.ravel())
    assert_array_equal(columns(fit.fitted)["GM11"], arrays.fitted.ravel())


@pytest.mark.parametrize("rows", [0, 1])
def test_the_smallest_tables(convert, rows):
    df = convert(table())[:rows]
    result = gf.forecast(df, gf.Naive(), 2)
    assert_like(result, df)
    assert columns(result)["Naive"] == [Y[0, 0]] * 2 * rows


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda df: df.drop(columns="y"), "target_col="),
        (lambda df: df.astype({"ds": str}), "dates or numbers"),
        (lambda df: df.astype({"y": str}), "must hold numbers"),
        (lambda df: df.assign(unique_id=df["unique_id"].where(df.index != 3)), "missing ids"),
    ],
)
def test_bad_tables(convert, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gf.forecast(convert(change(table())), gf.GM11())


@pytest.mark.parametrize(
    "df",
    [
        pl.from_pandas(table()).cast({"unique_id": pl.Enum(IDS)}),
        table().astype({"unique_id": pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string()))}),
        table(times=pd.period_range("2020", periods=8, freq="M")),
        table(times=pd.to_timedelta(range(8), "h")),
        table(times=pd.array(range(8), "Int32")),
        table(times=np.arange(8, dtype=np.float32)),
        pa.table({"unique_id": np.repeat(IDS, 8), "y": Y.ravel(),
                  "ds": pa.array([*MONTHS.date[:8]] * 4, pa.date64())}),
    ],
    ids=["enum", "dictionary", "period", "duration", "Int32", "float32", "date64"],
)  # fmt: skip
def test_rarer_column_types(df):
    result = gf.forecast(df, gf.GM11(), 2)
    assert_array_equal(result["GM11"], gf.GM11().forecast(Y, 2).ravel())
    for name in "unique_id", "ds":
        kinds = [getattr(each[name], "dtype", None) or each[name].type for each in (result, df)]
        assert kinds[0] == kinds[1]


def test_arrow_string_views_and_large_integers():
    df = pa.table(
        {"unique_id": pa.array(["a"] * 2, pa.string_view()), "ds": [1, 2], "y": [10**16] * 2}
    )
    assert gf.forecast(df, gf.Naive(), 1).to_pydict() == {
        "unique_id": ["a"],
        "ds": [3],
        "Naive": [1e16],
    }


@pytest.mark.parametrize(
    ("ids", "message"), [([1, 1, "a", "a"], "one type"), (["a", "a", pd.NA, pd.NA], "missing ids")]
)
def test_ids_that_cannot_be_compared(ids, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gf.forecast(pd.DataFrame({"unique_id": ids, "ds": [1, 2] * 2, "y": 1.0}), gf.Naive())


@pytest.mark.parametrize(
    "times",
    [
        [date(2021, 1, 1), date(2021, 1, 2), date(2021, 1, 1), date(9999, 12, 31)],
        [date(2021, 1, 1), date(2021, 1, 2), None, None],
        pd.array([1, 2, None, None], "Int64"),
    ],
)
def test_a_series_with_no_later_times_gets_nulls(convert, times):
    df = convert(pd.DataFrame({"unique_id": [1, 1, 2, 2], "ds": times, "y": 1.0}))
    with pytest.warns(gf.ForecastWarning, match=r"\(id 2\)"):
        result = columns(gf.forecast(df, gf.Naive(), 1))
    assert pd.isna(result["ds"]).tolist() == pd.isna(result["Naive"]).tolist() == [False, True]


@pytest.mark.parametrize("zone", [tzutc(), tzoffset(None, 3600)])
def test_the_zones_of_dateutil(zone):
    days = pd.date_range("2020", periods=5, tz=zone)
    df = pd.DataFrame({"unique_id": 0, "ds": days[:4], "y": range(4)})
    assert gf.forecast(df, h=1)["ds"].equals(pd.Series(days[4:]))
