"""The rows that move a score most."""

import numpy as np
import pytest
from sklearn import metrics

from tests.support.audits import audit, calibrated


def test_influential_rows_match_leaving_each_row_out_and_keep_their_numbers():
    truth, score = calibrated(120)
    score[0] = np.nan
    influence = audit(truth=truth, score=score).influence

    def auc_without(*numbers):
        kept = np.delete(np.arange(120), [0, *(number - 1 for number in numbers)])
        return metrics.roc_auc_score(truth[kept], score[kept])

    changes = {number: auc_without(number) - auc_without() for number in range(2, 121)}
    largest = sorted(map(abs, changes.values()), reverse=True)[:3]
    assert [abs(row.change) for row in influence.rows] == pytest.approx(largest)
    assert all(row.change == pytest.approx(changes[row.row]) for row in influence.rows)
    assert influence.value_without == pytest.approx(auc_without(*(row.row for row in influence.rows)))
    assert influence.typical_change == pytest.approx(np.mean(np.abs(list(changes.values()))))
