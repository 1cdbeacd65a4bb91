"""The table of cut-offs, and the cheapest of them."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

from reportgen.render.formats.files import render
from tests.support.audits import audit, calibrated

TRUTH, SCORE = calibrated(1500)
TABLE = pd.DataFrame({"y": TRUTH, "p": SCORE, "sex": np.resize(["F", "M", "M"], 1500)})


def test_the_table_of_cut_offs_is_scikit_learns():
    record = audit(TABLE, "y", score="p", threshold=0.33, cost={"fn": 5, "fp": 1}).thresholds
    assert len(record.table) >= 6 and {0.33, record.best.threshold} <= {row.threshold for row in record.table}
    for row in record.table:
        flagged = row.threshold <= SCORE
        missed, false = np.mean(~flagged & (TRUTH == 1)), np.mean(flagged & (TRUTH == 0))
        benefit = TRUTH.mean() - missed - false * row.threshold / (1 - row.threshold)
        assert [
            part.value for part in (row.flagged, row.precision, row.recall, row.net_benefit, row.cost)
        ] == (
            pytest.approx(
                [
                    flagged.mean(),
                    precision_score(TRUTH, flagged),
                    recall_score(TRUTH, flagged),
                    benefit,
                    5 * missed + false,
                ]
            )
        )
    assert record.best.threshold == pytest.approx(1 / 6, abs=0.06) and record.best.saving.low > 0


def test_taking_up_the_cheapest_cut_off_is_noticed_as_tuning():
    order = np.argsort(SCORE)
    best = SCORE[order][np.cumsum(np.where(TRUTH[order], 5, -1)).argmin() + 1]
    tuned = audit(TABLE, "y", score="p", threshold=best, cost="fn=5,fp=1").tuned_threshold
    assert tuned.best_for == "cost" and tuned.optimism["cost"] > 0


def test_the_cheapest_cut_off_is_never_dearer_than_flagging_all():
    best = audit(TABLE, "y", score="p", cost="fn=1000,fp=1").thresholds.best
    assert best.cost.value <= 1 - TRUTH.mean() + 1e-9


def test_the_cheapest_cut_off_of_points_is_given_as_points():
    table = TABLE.assign(p=(600 - 100 * SCORE).round())
    page = render(audit(table, "y", score="p", score_type="reversed", cost="fn=5,fp=1"), ".md").decode()
    assert re.search(r"threshold is about 5\d\d or less", page)
