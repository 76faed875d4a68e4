"""Runs a job on a Dask frame: a shuffle by id, then a task for each partition."""

from datetime import date
from operator import getitem
from typing import Any

import numpy as np

from greyfast.extras import needs
from greyfast.integrations.distributed.job import Job, read_local
from greyfast.partitions import Vote, count_votes
from greyfast.status import ForecastWarning

with needs("dask"):
    import dask.dataframe as dd
    import pandas as pd
    from dask import config
    from distributed import warn

_ORDER, _KEY = "__greyfast_order", "__greyfast_key"
_NO_VOTES = pd.DataFrame([Vote("", 0.0, "")]).iloc[:0]


def distribute(job: Job, df: Any, X_df: Any) -> list[Any]:
    if not (X_df is None or isinstance(X_df, dd.DataFrame)):
        local = read_local(X_df, "Dask").to_pandas()
        with config.set({"dataframe.convert-string": False}):  # it would turn dates into text
            X_df = dd.from_pandas(local, npartitions=df.npartitions, sort=False)
    df = df[job.columns(list(df.columns), () if X_df is None else list(X_df.columns))]
    tables = [df] if X_df is None else [df, X_df]
    metas = [table.iloc[:0] for table in job.run(*_samples(job, tables))[0]]

    if job.needs_order:
        tables[0] = df.map_partitions(_numbered, meta=_numbered(df._meta))
    past, *future = _shuffled(job.id_col, tables)
    if job.needs_poll(X_df):
        votes = past.map_partitions(_poll, job, *future, meta=_NO_VOTES)
        verdict = votes.repartition(npartitions=1).map_partitions(_verdict, meta=_NO_VOTES)
        past = past.map_partitions(_after, verdict, meta=past._meta)
    # Each partition here is a list of tables, so that forecasts and statuses share one task.
    results = past.map_partitions(
        _run, job, _Blanks(metas), *future, meta=metas[0], enforce_metadata=False
    )
    return [results.map_partitions(getitem, i, meta=meta) for i, meta in enumerate(metas)]


def _samples(job: Job, tables: list[Any]) -> list[Any]:
    """A made-up row of each table, on which the call shows its faults and its columns."""
    rows = [table._meta_nonempty.head(1).copy() for table in tables]
    for row in rows:
        for name in row.columns[row.dtypes == np.dtype(object)]:  # Dask cannot see into these
            row[name] = np.array([date(2000, 1, 1) if name == job.time_col else 1], object)
    kinds = [row[job.id_col].dtype.name for row in rows if job.id_col in row]
    if len(kinds) == 2 and {"category", "object"} & set(kinds):  # made-up ids need not match
        rows[1][job.id_col] = rows[0][job.id_col].array
    return rows


def _numbered(rows: Any, partition_info: dict[str, Any] | None = None) -> Any:
    first = partition_info["number"] << 40 if partition_info else 0
    return rows.assign(**{_ORDER: first + np.arange(len(rows))})


def _shuffled(id_col: Any, tables: list[Any]) -> list[Any]:
    """The tables, with all rows of an id in the partition of the same number."""
    count = tables[0].npartitions
    if len(tables) == 1:
        return [tables[0].shuffle([id_col], ignore_index=True)]
    keyed = (t.map_partitions(_keyed, id_col, meta=_keyed(t._meta, id_col)) for t in tables)
    return [
        table.shuffle(_KEY, ignore_index=True, npartitions=count).drop(columns=_KEY)
        for table in keyed
    ]


def _keyed(rows: Any, id_col: Any) -> Any:
    """Hashes ids by value, since the two tables may hold them in different types."""
    codes, ids = rows[id_col].factorize(use_na_sentinel=False)
    ids = pd.Index(ids.astype(object)).infer_objects().to_numpy()
    hashes = pd.util.hash_array(ids.astype(float) if ids.dtype.kind in "iuf" else ids)
    return rows.assign(**{_KEY: hashes.astype(np.uint32)[codes]})


def _in_order(rows: Any) -> Any:
    return rows.sort_values(_ORDER).drop(columns=_ORDER) if _ORDER in rows else rows


def _poll(rows: Any, job: Job, X_df: Any = None) -> Any:
    votes = job.poll(_in_order(rows), X_df) if len(rows) else []
    return pd.DataFrame(votes) if votes else _NO_VOTES


def _verdict(votes: Any) -> Any:
    count_votes(votes.itertuples(index=False))
    return _NO_VOTES


def _after(rows: Any, verdict: Any) -> Any:
    return rows


class _Blanks:
    """The results of no series, wrapped so that Dask does not take them for partitions."""

    def __init__(self, tables: list[Any]) -> None:
        self.tables = tables


def _run(rows: Any, job: Job, blanks: _Blanks, X_df: Any = None) -> Any:
    if blanks.tables[0][job.id_col].dtype == "category":  # a shuffle on disk can decode these
        rows = rows.astype({job.id_col: "category"})
    if len(rows) == 0:
        return [table.astype({job.id_col: rows[job.id_col].dtype}) for table in blanks.tables]
    tables, part = job.run(_in_order(rows), X_df)
    if part.warnings:
        warn("\n".join(part.warnings), ForecastWarning)  # on a cluster, this reaches the client
    return tables
