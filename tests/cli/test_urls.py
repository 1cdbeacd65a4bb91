"""A URL is never taken for a local path, and one that cannot be used is refused before any connection."""

import sys
from pathlib import Path

import pytest

import reportgen
from reportgen.urls import Url, as_url
from tests.support.commands import AUDIT, predictions

URL = "s3://user:hunter2@bucket/runs"


def nothing_was_written():
    return {path.name for path in Path().iterdir()} <= {"data.csv", "audit.toml"}


@pytest.mark.parametrize("option", ["history", "out", "templates", "logo", "reference", "truth_from", "test"])
def test_a_url_is_refused_as_a_flag_a_key_and_a_keyword(command, option):
    url = f"{URL}/a.html"
    Path("audit.toml").write_text(f'data = "data.csv"\ntruth = "outcome"\nscore = "risk"\n{option} = "{url}"')
    for ran in (command(*AUDIT, "--" + option.replace("_", "-"), url), command("run")):
        assert ran.status == 2 and "is a URL (s3://" in ran.err and "hunter2" not in ran.err
    for place in (url, Path(url)):
        with pytest.raises(reportgen.InputError, match="is a URL"):
            reportgen.audit(predictions(), "outcome", score="risk", **{option: place})
    assert nothing_was_written()


@pytest.mark.parametrize("name", ["history", "render", "run", "verify"])
def test_the_other_commands_refuse_a_url(command, name):
    ran = command(name, URL)
    assert ran.status == 2 and "is a URL" in ran.err and "hunter2" not in ran.err


def test_a_report_is_not_saved_to_a_url(folder):
    with pytest.raises(reportgen.InputError, match="is a URL"):
        reportgen.audit(predictions(), "outcome", score="risk", resamples=50).save(f"{URL}/a.html")
    assert nothing_was_written()


def test_a_colon_alone_makes_no_url(command):
    assert command(*AUDIT, "--history", "runs:2027/first").status == 0


@pytest.mark.parametrize(
    ("address", "shown", "name"),
    [
        ("https://example.com/a.csv?user=a@b&sig=hunter2/x", "https://example.com/a.csv", "a.csv"),
        ("https://hunter2@example.com:8443/a@1.csv", "https://example.com:8443/a@1.csv", "a@1.csv"),
        ("zip://a.csv::s3://bucket/b.zip", "zip://a.csv::s3://bucket/b.zip", "a.csv"),
    ],
)
def test_a_url_shows_no_credential(address, shown, name):
    url = as_url(address, "It")
    assert (str(url), repr(url), url.name) == (shown, shown, name) and url == Url(address)


def test_a_secret_key_with_a_slash_is_seen_as_a_password():
    with pytest.raises(reportgen.InputError, match="with a password"):
        as_url("s3://KEY:hun/ter2@bucket/a.csv", "It")


def test_without_the_extra_the_error_names_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    ran = command(*AUDIT, "--history", "s3://bucket/runs")
    assert ran.status == 2 and "`storage` extra" in ran.err and nothing_was_written()
