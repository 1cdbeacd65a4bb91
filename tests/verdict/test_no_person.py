"""No figure is about fewer than ten rows, and no row's own value leaves the audit."""

import io
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pypdf
import pytest

from reportgen.render.formats.files import render
from tests.support.audits import audit, calibrated
from tests.support.commands import COMMAND
from tests.verdict.test_cases import numbers_in


@pytest.mark.parametrize("rows", [25, 150, 3000])
def test_no_rows_own_number_is_in_the_result(rows):
    rng = np.random.default_rng(rows)
    truth, score = calibrated(rows)
    salary, guess = rng.lognormal(11, 1, (2, rows))
    for options, own in (
        ({"truth": truth, "score": score}, score),
        ({"truth": truth, "score": 900 * score}, 900 * score),
        (
            {"truth": salary, "pred": guess, "metric": "rmse"},
            np.r_[salary, guess, guess - salary, salary - guess],
        ),
    ):
        assert not set(own) & set(numbers_in(audit(**options).model_dump(mode="json")))


def test_thresholds_are_ten_rows_apart():
    truth, score = calibrated(300)
    cuts = [cut for cut in audit(truth=truth, score=score).thresholds.recall.x if cut != 0.5]
    between = np.diff([*np.searchsorted(np.sort(score), cuts), 300])
    assert len(cuts) > 12 and between[between > 0].min() >= 10


def test_pooled_missing_and_dated_groups_need_ten_rows_too():
    truth, score = calibrated(400)
    table = pd.DataFrame(
        {"y": truth, "p": score, "ward": "main", "day": "2026-03-01", "t": np.arange(400) // 133}
    )
    table.loc[:2, "ward"], table.loc[3:5, "ward"], table.loc[:3, "day"] = "tiny", None, "2026-03-02"
    result = audit(table, "y", score="p", by=["ward", "day"], time="t")
    assert {e.slice.value for e in result.estimates if e.slice} == {"main", "2026-03-01"}
    assert result.slice_gaps == []  # the other rows would be such a group
    assert min(period.n for period in result.timeline.periods) >= 10


def test_a_table_under_ten_rows_is_still_sliced():
    result = audit(truth=[0, 1] * 4, pred=[0, 1, 1, 1] * 2, by={"side": list("aaaabbbb")})
    assert {e.n for e in result.estimates if e.slice} == {4}


def test_a_summary_pdf_has_no_attachment():
    truth, score = calibrated(100)
    pdf = render(audit(truth=truth, score=score), ".pdf", summary=True)
    assert not pypdf.PdfReader(io.BytesIO(pdf)).attachments


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has nameless copies")
def test_no_copy_of_piped_input_outlives_the_process(tmp_path):
    arguments = [COMMAND, "audit", "-", "--truth", "y", "--score", "p", "--out", tmp_path / "r.json"]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as run:
        run.stdin.write(b"y,p\n" + b"1,0.5\n" * 1_000_000)  # returns only once most of it has been copied
        run.send_signal(signal.SIGTERM)
        assert run.wait() == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []
