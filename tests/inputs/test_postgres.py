import os
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import reportgen
from tests.support.commands import installed, predictions

CONFIG = """
database_env = "DATABASE_URL"
query = "select * from scheduled_run where region like '%th'"
truth = "outcome"
score = "risk"
resamples = 400
history = "runs"
out = ["a.json", "a.html", "a.md"]
"""


@pytest.fixture
def url(folder):
    if not os.environ.get("REPORTGEN_TEST_POSTGRES"):
        pytest.skip("REPORTGEN_TEST_POSTGRES is not set")
    Path("audit.toml").write_text(CONFIG)
    return sqlalchemy.make_url(os.environ["REPORTGEN_TEST_POSTGRES"])


def run_with(url):
    return installed("run", env={"DATABASE_URL": url.render_as_string(False), "REPORTGEN_DEBUG": "1"})


def test_a_run_from_postgresql_equals_one_from_the_frame_and_shows_no_password(url, folder):
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    predictions().to_sql("scheduled_run", engine, if_exists="replace")
    done = run_with(url)
    assert done.returncode == 0, done.stderr
    from_frame = reportgen.audit(predictions(), "outcome", score="risk", resamples=400)
    assert reportgen.load("a.json").estimates == from_frame.estimates
    texts = [done.stdout, done.stderr, *(file.read_text() for file in folder.rglob("*") if file.is_file())]
    assert not any(url.password in text for text in texts)


def test_a_wrong_password_is_bad_input_and_is_not_shown(url):
    done = run_with(url.set(password="not-the-real-one"))
    assert done.returncode == 2 and "DATABASE_URL" in done.stderr
    assert "not-the-real-one" not in done.stdout + done.stderr


def test_a_warehouse_does_the_heavy_part(url, monkeypatch):
    """Each of a million stored rows is itself a thousand, to reach a billion quickly."""
    monkeypatch.setenv("DATABASE_URL", url.render_as_string(False))
    query = """
        SELECT (i * 7919 % 1000 < i % 997)::int AS y, round(i % 997 / 1000.0, 2) AS p, sum(1000::bigint) AS n
        FROM (SELECT generate_series(1, 1000000)::bigint AS i) AS scored GROUP BY 1, 2
    """
    report = reportgen.audit(None, "y", score="p", count="n", database_env="DATABASE_URL", query=query)
    cells = pd.read_sql(sqlalchemy.text(query), sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool))
    auc = report.estimate("roc_auc")
    assert report.rows == 10**9
    assert auc.value == pytest.approx(roc_auc_score(cells.y, cells.p, sample_weight=cells.n))
    right = int(cells.n[(cells.p >= 0.5) == cells.y].sum())
    wilson = binomtest(right, 10**9).proportion_ci(method="wilson")
    assert report.estimate("accuracy").ends == pytest.approx(wilson, abs=1e-8)
    assert 3e-5 < auc.high - auc.low < 7e-5  # Hanley and McNeil's formula gives 5e-5
