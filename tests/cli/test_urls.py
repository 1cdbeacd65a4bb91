"""A URL is never taken for a local path."""

from pathlib import Path

import pytest

import reportgen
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


@pytest.mark.parametrize("name", ["history", "render", "run"])
def test_the_other_commands_refuse_a_url(command, name):
    ran = command(name, URL)
    assert ran.status == 2 and "is a URL" in ran.err and "hunter2" not in ran.err


def test_a_report_is_not_saved_to_a_url(folder):
    with pytest.raises(reportgen.InputError, match="is a URL"):
        reportgen.audit(predictions(), "outcome", score="risk", resamples=50).save(f"{URL}/a.html")
    assert nothing_was_written()


def test_a_colon_alone_makes_no_url(command):
    assert command(*AUDIT, "--history", "runs:2027/first").status == 0
