import os
from pathlib import Path

import pytest
import sqlalchemy

import reportgen
from tests.entry_points.support import installed, predictions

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
