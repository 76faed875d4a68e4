"""Runs a job on a Spark frame: a shuffle by id, then one call on all batches of each partition."""

import re
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from greyfast.extras import needs
from greyfast.integrations.distributed.job import Job, read_local
from greyfast.partitions import Vote, count_votes
from greyfast.status import ForecastWarning

with needs("spark"):
    import pyarrow as pa
    from pyspark.sql import DataFrame, functions
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_type
    from pyspark.sql.types import TimestampType

_BATCH_ROWS = 1 << 16
_VOTES = pa.schema(zip(Vote._fields, [pa.string(), pa.float64(), pa.string()], strict=True))
_FIXED_OFFSET = re.compile(r"(?:GMT|UTC?)?([+-])(\d\d?):?(\d\d)?")
# Java's java.time.ZoneId.SHORT_IDS, which Spark takes and the time zone database does not have.
_SHORT_ZONES = dict(
    pair.split("=")
    for pair in """
    ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo
    AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare
    CNT=America/St_Johns CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa
    ECT=Europe/Paris EST=-05:00 HST=-10:00 IET=America/Indiana/Indianapolis IST=Asia/Kolkata
    JST=Asia/Tokyo MIT=Pacific/Apia MST=-07:00 NET=Asia/Yerevan NST=Pacific/Auckland
    PLT=Asia/Karachi PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles
    SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh UT=UTC Z=UTC
    """.split()  # noqa: SIM905
)


def distribute(job: Job, df: Any, X_df: Any) -> list[Any]:
    if not (X_df is None or isinstance(X_df, DataFrame)):
        frame = read_local(X_df, "Spark")
        local = frame.to_arrow().select(frame.columns)  # without the index of a pandas table
        X_df = df.sparkSession.createDataFrame(local, _spark_schema(local.schema))
    df = df.select(*map(_column, job.columns(df.columns, () if X_df is None else X_df.columns)))
    tables = [df] if X_df is None else [df, X_df]
    for table in tables:
        _refuse_collated_ids(table, job.id_col)
    schemas = list(map(_arrow_schema, tables))
    samples, _ = job.run(*map(_sample, schemas))

    rows = _shuffled(job, tables)
    results = [
        rows.mapInArrow(partial(_run, job, schemas, i), _spark_schema(sample.schema))
        for i, sample in enumerate(samples)
    ]
    if not job.needs_poll(X_df):
        return results
    votes = rows.mapInArrow(partial(_poll, job, schemas), _spark_schema(_VOTES))
    verdict = votes.repartition(1).mapInArrow(_verdict, "sound boolean")
    return [result.where(verdict.scalar()) for result in results]


def _refuse_collated_ids(df: Any, id_col: str) -> None:
    """Spark would take "a" and "A" for one id, and the workers for two."""
    for field in df.schema:
        collation = getattr(field.dataType, "collation", "")
        if field.name == id_col and re.search("LCASE|_CI|_AI|_RTRIM", collation):
            raise TypeError(
                f"the ids in column {id_col!r} have the collation {collation}, but series are told "
                f"apart by their exact ids: spell each one way, as with lower({id_col}), and give "
                "the column the collation UTF8_BINARY"
            )


def _column(name: str) -> Any:
    """Spark would read a dot in a name as a path."""
    return functions.col("`" + name.replace("`", "``") + "`")


def _spark_schema(schema: Any) -> Any:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def _arrow_schema(df: Any) -> Any:
    """Timestamps get the session's zone, on whose wall clock their calendars are found."""
    zone = df.sparkSession.conf.get("spark.sql.session.timeZone")
    if offset := _FIXED_OFFSET.fullmatch(zone):  # Java's GMT+8 is Arrow's +08:00
        zone = f"{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}"
    zoned = pa.timestamp("us", _SHORT_ZONES.get(zone, zone))
    return pa.schema(
        (field.name, zoned if field.dataType == TimestampType() else to_arrow_type(field.dataType))
        for field in df.schema
    )


def _sample(schema: Any) -> Any:
    """A row of zeros, on which the call shows its faults and its columns."""
    columns = [pa.nulls(1, field.type) for field in schema]
    for i, column in enumerate(columns):
        if not pa.types.is_nested(column.type):
            columns[i] = pa.Array.from_buffers(column.type, 1, [None, *column.buffers()[1:]])
    return pa.table(columns, schema=schema)


def _shuffled(job: Job, tables: list[Any]) -> Any:
    """Both tables in one frame, partitioned by id. Column j of table i is named `i_j`."""
    rows, ids = None, []
    for i, table in enumerate(tables):
        ids.append(f"{i}_{table.columns.index(job.id_col)}")
        named = table.toDF(*(f"{i}_{j}" for j in range(len(table.columns))))
        if len(tables) > 1:
            named = named.withColumn("table", functions.lit(i).cast("byte"))
        if job.needs_order:
            named = named.withColumn("order", functions.monotonically_increasing_id())
        rows = named if rows is None else rows.unionByName(named, allowMissingColumns=True)
    assert rows is not None
    return rows.repartition(functions.coalesce(*ids))


def _gathered(batches: Iterable[Any], schemas: list[Any]) -> list[Any]:
    """A partition's tables, or none if it has no readings. Batches end in mid-series."""
    if not (batches := list(batches)):
        return []
    rows = pa.Table.from_batches(batches)
    if "order" in rows.column_names:
        rows = rows.sort_by("order")
    tables = []
    for i, schema in enumerate(schemas):
        own = rows.filter(rows["table"].to_numpy() == i) if len(schemas) > 1 else rows
        columns = [own[f"{i}_{j}"].cast(field.type) for j, field in enumerate(schema)]
        tables.append(pa.table(columns, schema=schema).combine_chunks())
    return tables if len(tables[0]) else []


def _run(job: Job, schemas: list[Any], which: int, batches: Iterable[Any]) -> Iterator[Any]:
    if tables := _gathered(batches, schemas):
        results, part = job.run(*tables)
        if part.warnings:
            warnings.warn("\n".join(part.warnings), ForecastWarning, stacklevel=1)
        yield from results[which].to_batches(_BATCH_ROWS)


def _poll(job: Job, schemas: list[Any], batches: Iterable[Any]) -> Iterator[Any]:
    if tables := _gathered(batches, schemas):
        yield pa.RecordBatch.from_pylist([vote._asdict() for vote in job.poll(*tables)], _VOTES)


def _verdict(batches: Iterable[Any]) -> Iterator[Any]:
    count_votes(Vote(**vote) for batch in batches for vote in batch.to_pylist())
    yield pa.record_batch({"sound": [True]})
