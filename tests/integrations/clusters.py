"""Real Dask and Spark on this machine: two workers each, on loopback, with no dashboard."""

import os
import sys
from contextlib import contextmanager
from unittest import mock

LOOPBACK = "127.0.0.1"


@contextmanager
def dask_client(folder):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host=LOOPBACK,
            protocol="tcp://",
            dashboard_address=None,
            # Even with no dashboard there is a health check, by default on a fixed port.
            scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
            local_directory=str(folder),
            silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@contextmanager
def spark_session(folder, memory="1g"):
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    options = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.memory": memory,
        "spark.local.dir": str(folder),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with mock.patch.dict(os.environ, SPARK_LOCAL_IP=LOOPBACK, PYSPARK_PYTHON=sys.executable):
        session = SparkSession.builder.master("local[2]").config(map=options).getOrCreate()
    try:
        yield session
    finally:
        session.stop()
        gateway, SparkContext._gateway, SparkContext._jvm = SparkContext._gateway, None, None
        gateway.shutdown()
        gateway.proc.communicate(timeout=60)  # the JVM ends when its input is closed
