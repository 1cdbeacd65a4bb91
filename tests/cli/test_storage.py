"""Tables, reports and a history in object storage, against a moto server of the test's own on loopback."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.history.store import store_run
from reportgen.urls import Url
from tests.support.commands import predictions

pytestmark = pytest.mark.slow

KEY, SECRET = "DUMMYKEY0123", "dummy-secret-hunter2"
OPTIONS = {"truth": "outcome", "score": "risk", "resamples": 20, "metric": "accuracy"}
FLAGS = [part for name, value in OPTIONS.items() for part in (f"--{name}", value)]
DENIED = f"<Error><Code>AccessDenied</Code><Message>{KEY} with {SECRET}</Message></Error>".encode()


@pytest.fixture(scope="module")
def denied():
    """Pairs of a method and a part of a path, which the server denies while quoting the credentials."""
    return []


@pytest.fixture(scope="module")
def s3(denied, tmp_path_factory):
    s3fs, moto = pytest.importorskip("s3fs"), pytest.importorskip("moto.server")
    from werkzeug.serving import make_server

    service = moto.create_backend_app("s3")

    def application(request, respond):
        if any(
            request["REQUEST_METHOD"] == method and part in request["PATH_INFO"] for method, part in denied
        ):
            respond("403 Forbidden", [("Content-Type", "application/xml")])
            return [DENIED]
        return service(request, respond)

    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    endpoint, nowhere = f"http://127.0.0.1:{server.server_port}", str(tmp_path_factory.mktemp("aws") / "none")
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")
        ]:
            patch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": nowhere,
            "AWS_SHARED_CREDENTIALS_FILE": nowhere,
        }.items():
            patch.setenv(name, value)
        patch.setattr("fsspec.config.conf", {})
        patch.setattr("fsspec.spec.conf", {}, raising=False)
        s3fs.S3FileSystem.clear_instance_cache()
        storage = s3fs.S3FileSystem(endpoint_url=endpoint, use_listings_cache=False)
        storage.mkdir("bucket")
        for seed, name in enumerate(["data.csv", "before.csv"]):
            storage.pipe_file(f"bucket/in/{name}", predictions(seed).to_csv(index=False).encode())
        yield storage
        s3fs.S3FileSystem.clear_instance_cache()
    server.shutdown()


def test_data_reference_reports_and_history_give_what_local_files_give(s3, command, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    s3.get("bucket/in", "in", recursive=True)
    for top in ("s3://bucket/", ""):
        places = ["--history", f"{top}runs", "--out", f"{top}a.json", "--reference", f"{top}in/before.csv"]
        assert command("audit", f"{top}in/before.csv", *FLAGS, *places, "--period", "2026-01").status == 0
        places += ["--out", "s3://bucket/a.html"] if top else []
        assert command("audit", f"{top}in/data.csv", *FLAGS, *places, "--period", "2026-02").status == 0
    assert s3.cat("bucket/a.json") == Path("a.json").read_bytes()
    assert reportgen.load("s3://bucket/a.json").since_last_run.name == "2026-01"

    places = ["--history", "s3://bucket/runs", "--reference", "s3://bucket/in/before.csv"]
    assert command("verify", "s3://bucket/a.json", "s3://bucket/in/data.csv", *places).status == 0
    assert command("history", "s3://bucket/runs", "runs", "--out", "s3://bucket/all.html").status == 0
    (report,) = s3.ls("bucket/runs/reports")
    assert f'href="{report.removeprefix("bucket/")}"' in s3.cat("bucket/all.html").decode()
    assert not [name for name, content in s3.cat(s3.find("bucket")).items() if SECRET.encode() in content]


def test_a_backfill_sees_its_own_runs_and_adds_none_twice(s3):
    log = predictions(rows=118).assign(day=pd.date_range("2026-01-01", periods=59).repeat(2))
    for _ in range(2):
        report = reportgen.audit(log, **OPTIONS, time="day", each="month", history="s3://bucket/each")
    assert report.since_last_run.name == "2026-01" and len(s3.ls("bucket/each")) == 2


def test_runs_that_coincide_lose_nothing(s3):
    result = reportgen.audit(predictions(), **OPTIONS).result
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: store_run(Url("s3://bucket/busy"), result), range(8)))
    assert len(s3.ls("bucket/busy")) == 8


def test_a_glob_and_a_partitioned_folder_are_read_but_not_part_of_a_delta_table(s3):
    table = predictions()
    for region, rows in table.groupby("region"):
        s3.pipe_file(
            f"bucket/t/region={region}/0.parquet", rows.drop(columns="region").to_parquet(index=False)
        )
    assert reportgen.audit("s3://bucket/t/*/*.parquet", **OPTIONS).rows == len(table)
    assert reportgen.audit("s3://bucket/t/", **OPTIONS, where="region=north").rows == sum(
        table.region == "north"
    )
    s3.pipe_file("bucket/t/_delta_log/0.json", b"{}")
    with pytest.raises(reportgen.InputError, match="that table's own folder"):
        reportgen.audit("s3://bucket/t/*/*.parquet", **OPTIONS)


@pytest.mark.parametrize(
    ("refused", "flags", "message"),
    [
        (("PUT", "/x.json"), ["--out", "s3://bucket/x.json"], "Cannot write s3://bucket/x.json: access was"),
        (("PUT", "/kept/"), ["--history", "s3://bucket/kept"], "Cannot write s3://bucket/kept/0"),
        (("GET", "/old/"), ["--history", "s3://bucket/old"], "Cannot read s3://bucket/old: access was"),
        (("GET", "/before"), ["--reference", "s3://bucket/in/before.csv"], "Cannot read s3://bucket/in/"),
        (None, ["--out", "s3://none/x.json"], "its bucket, does not exist"),
        (None, ["--reference", "s3://bucket/in/*.tsv"], "No file matches s3://bucket/in/*.tsv"),
        (None, ["--history", "s3://bucket/old", "--out", "s3://bucket/old/x.json"], "for stored runs"),
        (None, ["--reference", "s3://bucket/r.json", "--out", "s3://bucket/r.json"], "one of the inputs"),
    ],
)
def test_a_failure_is_an_error_that_shows_no_credential(s3, denied, command, refused, flags, message):
    s3.pipe_file("bucket/old/000001-20260101T000000Z.json", b"{}")
    denied[:] = [refused] if refused else []
    ran = command("audit", "data.csv", *FLAGS, "--out", "local.json", *flags)
    denied.clear()
    assert ran.status == 2 and message in ran.err
    assert SECRET not in ran.out + ran.err and KEY not in ran.out + ran.err


def test_a_signed_link_is_read_and_its_signature_is_not_kept(s3, command):
    signed = s3.url("bucket/in/data.csv")
    assert signed.startswith("http://127.0.0.1:") and KEY in signed
    found = command("audit", signed, *FLAGS, "--out", "a.json")
    lost = command("audit", signed.replace("data.csv", "lost.csv"), *FLAGS, "--out", "b.json")
    assert (found.status, lost.status) == (0, 2) and reportgen.load("a.json").data.source == "data.csv"
    assert KEY not in Path("a.json").read_text() + found.out + lost.err
