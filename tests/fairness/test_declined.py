"""Applicants without an outcome still count where no outcome is needed."""

import numpy as np
import pytest

from tests.support.monitoring import applicants, run

pytestmark = pytest.mark.usefixtures("folder")


def test_declined_applicants_count_in_the_selection_ratio():
    table = applicants(0, 6000).assign(group=lambda t: np.where(t.index % 2, "a", "b"))
    table["p"] = np.where(table.group == "b", table.p**0.5, table.p)
    is_approved = table.p < 0.4
    table["y"] = table.y.where(is_approved)
    report = run(table, threshold=0.4, protected="group=a", favourable="unflagged", history=None)
    rates = is_approved.groupby(table.group).mean()
    ratios = [one for one in report.result.fairness if one.measure == "selection_ratio"]
    assert ratios[0].value == pytest.approx(rates["b"] / rates["a"])
