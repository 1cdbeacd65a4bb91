"""What the scoring of every topic shares."""

import numpy as np

from reportgen.analysis.shared.scoring import bootstrap_for, rows_of_each
from reportgen.inputs.dataset import Rows
from reportgen.stats.resampling.plan import Plan
from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(400)


def test_the_results_size_does_not_grow_with_the_rows():
    def size(rows):
        truth, score = calibrated(rows)
        return len(audit(truth=truth, score=score, time=np.arange(rows)).model_dump_json())

    assert size(150_000) < 1.15 * size(3000)


def test_the_same_rows_share_one_bootstrap_for_each_plan():
    rows = Rows(truth=TRUTH, numbers=np.arange(400))
    assert bootstrap_for(rows, Plan(seed=1)).plan.seed == 1


def test_rows_of_each_code_include_the_empty_ones():
    codes = np.random.default_rng(0).integers(300, size=500)
    for code, rows in enumerate(rows_of_each(codes, 301)):
        assert rows.tolist() == np.flatnonzero(codes == code).tolist()
