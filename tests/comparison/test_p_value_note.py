"""The note under the p-values says which of them allow for the number of comparisons."""

import re

import numpy as np
import pytest

import reportgen

ALL = "These p-values allow for the number of comparisons too."
SOME = (
    "These p-values allow for the number of comparisons too, except against a rival that a requirement names."
)


@pytest.mark.parametrize(("named", "notes"), [([], [ALL]), (["old"], [SOME]), (["old", "other"], [])])
def test_a_named_rival_is_not_said_to_be_adjusted(named, notes, tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=200)
    models = {name: truth + rng.normal(size=200) for name in ("new", "old", "other")}
    require = [f"mae<{name}" for name in named]
    report = reportgen.audit(truth=truth, pred=models, metric="mae", require=require, resamples=200)
    report.save(tmp_path / "report.html")
    assert re.findall(r"These p-values[^.]*\.", (tmp_path / "report.html").read_text("utf-8")) == notes
