"""Each engine, as a function from a pandas frame to its own kind of frame."""

import shutil

import pytest

from tests.inputs.engines.support import on_duckdb, on_polars
from tests.support.local_cluster import LOCAL_CLUSTER


@pytest.fixture(scope="module")
def dask():
    frames, distributed = pytest.importorskip("dask.dataframe"), pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, **LOCAL_CLUSTER}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster):
        # As from Parquet files, each partition numbers its rows from zero.
        yield lambda table: frames.from_pandas(table, npartitions=3).reset_index(drop=True)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
    }
    session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()

    def on_spark(table):
        file = tmp_path_factory.mktemp("spark") / "rows.parquet"
        table.to_parquet(file, index=False, coerce_timestamps="us")
        return session.read.parquet(str(file))

    yield on_spark
    session.stop()


@pytest.fixture(
    params=["duckdb", *(pytest.param(x, marks=pytest.mark.slow) for x in ("polars", "dask", "spark"))]
)
def on_engine(request):
    return {"duckdb": on_duckdb, "polars": on_polars}.get(request.param) or request.getfixturevalue(
        request.param
    )
