"""Folders are read as the table that they stand for, or refused."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen


def scored(rows, skill, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, rows)
    p = 1 / (1 + np.exp(-skill * (y - 0.5) - rng.normal(size=rows)))
    return pd.DataFrame({"y": y, "p": p, "site": np.resize(["01", "1", "a b%"], rows)})


def scores_in(dataset):
    return sorted(dataset.rows.predictions["p"].score)


@pytest.fixture
def current():
    return scored(150, 0.6, seed=1)


@pytest.fixture
def delta(tmp_path, current):
    """A table whose first, better rows were overwritten."""
    deltalake = pytest.importorskip("deltalake")
    path = tmp_path / "lake" / "scores"
    deltalake.write_deltalake(path, scored(300, 3, seed=0), partition_by=["site"])
    deltalake.write_deltalake(path, current, partition_by=["site"], mode="overwrite")
    return path


def test_a_delta_table_is_read_without_its_deleted_files(delta, current):
    report = reportgen.audit(delta, "y", score="p", metric="roc_auc", resamples=200)
    assert report.estimate("roc_auc").value == pytest.approx(roc_auc_score(current.y, current.p))


@pytest.mark.parametrize("pattern", ["*/*.parquet", "**/*.parquet", "**"])
def test_a_glob_into_a_delta_table_follows_its_log(read, delta, current, pattern):
    dataset = read(f"{delta}/{pattern}", "y", score="p", by="site")
    assert scores_in(dataset) == sorted(current.p)
    assert set(dataset.rows.by["site"].labels) == {"01", "1", "a b%"}


@pytest.mark.parametrize(("part", "site"), [("site=01", "01"), ("site=a*/*.parquet", "a b%")])
def test_a_part_of_a_delta_table_follows_its_log(read, delta, current, part, site):
    assert scores_in(read(f"{delta}/{part}", "y", score="p")) == sorted(current.p[current.site == site])


def test_a_deleted_file_and_a_folder_above_a_delta_table_are_refused(refusal, delta):
    deleted = next(file for file in delta.glob("site=01/*") if len(pd.read_parquet(file)) == 100)
    assert "none of its current rows" in refusal(deleted, "y", score="p")
    assert "holds the Delta table scores" in refusal(delta.parent, "y", score="p")


def test_a_delta_table_gives_its_rows_in_the_same_order_each_time(read, delta):
    assert len({read(delta, "y", score="p").origin.data_hash for _time in range(5)}) == 1


def test_a_delta_table_that_allows_deletion_vectors_is_read(read, tmp_path, current):
    deltalake = pytest.importorskip("deltalake")
    deltalake.write_deltalake(tmp_path, current, configuration={"delta.enableDeletionVectors": "true"})
    deltalake.DeltaTable(tmp_path).delete("site = '1'")
    assert scores_in(read(tmp_path, "y", score="p")) == sorted(current.p[current.site != "1"])


def test_a_shallow_clone_is_refused(refusal, delta, tmp_path):
    log = sorted(delta.glob("_delta_log/*.json"))[-1]
    actions = [json.loads(line) for line in log.read_text().splitlines()]
    added = next(action["add"] for action in actions if "add" in action)
    added["path"] = (tmp_path / "elsewhere.parquet").as_uri()
    log.write_text("\n".join(map(json.dumps, actions)))
    assert "outside its folder" in refusal(delta, "y", score="p")


def test_a_damaged_log_is_refused(refusal, delta):
    sorted(delta.glob("_delta_log/*.json"))[-1].write_text('{"add": ')
    assert "cannot be read" in refusal(delta, "y", score="p")


@pytest.mark.parametrize("part", ["", "/site=01", "/*/*.parquet"])
def test_without_the_extra_a_delta_table_is_refused(refusal, tmp_path, current, monkeypatch, part):
    current.to_parquet(tmp_path, partition_cols=["site"])
    (tmp_path / "_delta_log").mkdir()
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert "reportgen-audit[delta]" in refusal(f"{tmp_path}{part}", "y", score="p")


@pytest.mark.parametrize("part", ["", "/table", "/table/site=01", "/table/**/*.parquet"])
@pytest.mark.parametrize(
    ("marker", "named"),
    [
        ("metadata/00001-a.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("snapshot/snapshot-1", "Paimon"),
        ("_spark_metadata/0", "Spark stream"),
        ("_temporary/0/task", "_temporary"),
    ],
)
def test_other_logs_and_unfinished_jobs_are_refused(refusal, tmp_path, current, marker, named, part):
    current.to_parquet(tmp_path / "table", partition_cols=["site"])
    (tmp_path / "table" / marker).parent.mkdir(parents=True)
    (tmp_path / "table" / marker).touch()
    assert named in refusal(f"{tmp_path}{part}", "y", score="p")


def test_partitions_keep_their_spelling(read, tmp_path, current):
    table = current.assign(site=np.resize(["01", "1", "002"], 150), year=np.resize([2023, 2024], 150))
    table.to_parquet(tmp_path, partition_cols=["site", "year"])
    (tmp_path / "_SUCCESS").touch()
    dataset = read(tmp_path, "y", score="p", by="site", where="year>2023")
    assert set(dataset.rows.by["site"].labels) == {"01", "1", "002"}
    assert scores_in(dataset) == sorted(table.p[table.year > 2023])


def test_the_first_file_does_not_set_the_columns_or_types_of_the_others(read, tmp_path, current):
    current[:50].drop(columns="site").astype({"p": "float32"}).to_parquet(tmp_path / "a.parquet")
    current[50:].to_parquet(tmp_path / "b.parquet")
    dataset = read(tmp_path, "y", score="p", by="site")
    assert list(dataset.rows.predictions["p"].score[50:]) == list(current.p[50:])
    assert dataset.rows.by["site"].has_gaps
