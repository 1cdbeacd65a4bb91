"""How many independent rows a table with copies or weights is worth."""

import numpy as np
import pandas as pd
import pytest

from tests.support.audits import audit, calibrated


def test_copies_of_a_row_add_no_effective_rows():
    truth, score = calibrated(200)
    copies = np.repeat(np.arange(200), 4)
    sampling = audit(truth=truth[copies], score=score[copies], cluster=copies).data.sampling
    assert (sampling.unit, sampling.units) == ("clusters", 200)
    assert sampling.effective_rows == pytest.approx(200, rel=0.02)


def test_weights_unrelated_to_the_errors_give_kishs_effective_rows_at_any_scale():
    truth, score = calibrated(5000)
    weight = np.random.default_rng(1).choice([1.0, 5.0], 5000)
    first, scaled = (audit(truth=truth, score=score, weight=weight * k, metric="accuracy") for k in (1, 1e6))
    assert first.data.sampling.effective_rows == pytest.approx(
        weight.sum() ** 2 / (weight @ weight), rel=0.03
    )
    assert scaled.data.sampling.effective_rows == pytest.approx(first.data.sampling.effective_rows)
    assert scaled.calibration.ece_floor == pytest.approx(first.calibration.ece_floor)


def test_an_id_that_marks_copies_has_their_number_as_its_design_effect():
    truth, score = calibrated(200)
    copies = np.repeat(np.arange(200), 3)
    table = pd.DataFrame({"y": truth[copies], "p": score[copies], "patient_id": copies})
    (found,) = audit(table, "y", score="p", cluster="none").data.repeated_ids
    assert (found.column, found.groups, found.design_effect) == ("patient_id", 200, pytest.approx(3))
