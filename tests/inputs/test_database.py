import os
import socket
import sqlite3
import traceback
from contextlib import closing

import pytest

from reportgen.errors import InputError
from tests.inputs.dropped import dropped

QUERY = """
    WITH visits (ill, risk, ward) AS (VALUES (true, 0.75, '007'), (false, 0.25, '7'), (true, NULL, '7'))
    SELECT * FROM visits WHERE ward LIKE '%7' AND ward <> ':none'
"""
OPTIONS = {"truth": "ill", "score": "risk", "database_env": "AUDIT_URL"}


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path, monkeypatch):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "audit.db")) as connection:
            connection.execute("CREATE TABLE kept (x)")
        url = f"sqlite:///{tmp_path / 'audit.db'}"
    elif not (url := os.environ.get("REPORTGEN_TEST_POSTGRES")):
        pytest.skip("REPORTGEN_TEST_POSTGRES does not hold the URL of a PostgreSQL server")
    monkeypatch.setenv("AUDIT_URL", url)
    return url


def test_a_query_gives_the_table(database, read):
    dataset = read(query=QUERY, cluster="ward", **OPTIONS)
    assert dataset.rows.truth.tolist() == [1, 0]
    assert dataset.rows.predictions["risk"].score.tolist() == [0.75, 0.25]
    assert dataset.rows.cluster.tolist() == [0, 1]
    assert dropped(dataset) == {"no prediction": 1}


def test_a_bad_or_empty_query_says_so(database, refusal):
    assert "nowhere" in refusal(query="SELECT * FROM nowhere", **OPTIONS)
    assert "no rows" in refusal(query=f"{QUERY} AND 1 = 0", **OPTIONS)


def test_a_query_changes_nothing(database, refusal):
    refusal(query="CREATE TABLE made_by_audit AS SELECT 1 AS ill", **OPTIONS)
    assert "made_by_audit" in refusal(query="SELECT * FROM made_by_audit", **OPTIONS)


def test_a_missing_sqlite_file_is_not_created(tmp_path, monkeypatch, refusal):
    monkeypatch.setenv("AUDIT_URL", f"sqlite:///{tmp_path / 'typo.db'}")
    assert "no file typo.db" in refusal(query=QUERY, **OPTIONS)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "url",
    [
        "postgresql+psycopg://me:hunter2@127.0.0.1:{port}/db",
        "postgresql+psycopg://me@127.0.0.1:{port}/db?password=hunter2",
        "postgresql+psycopg://me:x@hunter2@127.0.0.1:hunter2/db",
        "postgresql+psycopg://me:hunter2/db",
        "postgresql+nodriver://me:hunter2@127.0.0.1:{port}/db",
        "me:hunter2@127.0.0.1",
    ],
)
def test_no_password_reaches_an_error(url, read, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # ours, and not listening
        url = url.format(port=deaf.getsockname()[1])
        monkeypatch.setenv("AUDIT_URL", url)
        misplaced = [{"database_env": url}] + [{"data": url, "database_env": None, "query": None}] * (
            "//" in url
        )
        for options in [{}, *misplaced]:
            with pytest.raises(InputError) as raised:
                read(**OPTIONS | {"query": QUERY} | options)
            assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_missing_settings_are_named(refusal, monkeypatch):
    monkeypatch.delenv("AUDIT_URL", raising=False)
    assert "AUDIT_URL is not set" in refusal(query=QUERY, **OPTIONS)
    assert "--query" in refusal(**OPTIONS)
