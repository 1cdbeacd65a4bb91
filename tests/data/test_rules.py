"""Where the rules on few, imbalanced, dropped and dependent rows draw their lines."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from benchmarks import findings as worlds
from tests.support.audits import audit, calibrated, check, finding, severities

TRUTH, SCORE = calibrated(2000)


@pytest.mark.parametrize(("rows", "severity"), [(30, "warning"), (80, "note"), (300, None)])
def test_few_rows(rng, rows, severity):
    assert severities(audit(**worlds.regression(rng, rows))).get("few-rows") == severity


def test_few_rows_names_the_rare_class(rng):
    options = worlds.binary(rng, 1000) | {"truth": 1 * (np.arange(1000) < 6)}
    assert "6 rows of “1”" in finding(audit(**options), "few-rows").message


def test_imbalance_is_a_note_unless_accuracy_hides_it(rng):
    rare = worlds.binary(rng, 5000, prevalence=0.03)
    assert severities(audit(**rare)) == {"class-imbalance": "note"}
    assert severities(audit(**rare | {"metric": "accuracy"})) == {"class-imbalance": "warning"}


@pytest.mark.parametrize(("gaps", "severity"), [(20, "note"), (200, "warning")])
def test_rows_without_a_prediction(gaps, severity):
    found = finding(audit(truth=TRUTH, score=np.where(np.arange(2000) < gaps, np.nan, SCORE)), "rows-dropped")
    assert found.severity == severity
    assert f"{gaps} rows" in found.message


def test_dependent_rows_need_errors_that_go_with_the_id_and_no_cluster(rng):
    group, noise = worlds.shared_noise(rng, 2000, 200, 0.3)
    table = pd.DataFrame({"y": 9 * SCORE, "p": 9 * SCORE + noise, "patient_id": group})
    unclustered = audit(table, "y", pred="p", cluster="none")
    assert '--cluster "patient_id"' in finding(unclustered, "dependent-rows").advice
    assert check(audit(table, "y", pred="p", cluster="patient_id"), "dependent-rows") is None
    shuffled = table.assign(patient_id=rng.permutation(group))
    assert check(audit(shuffled, "y", pred="p"), "dependent-rows").status == "passed"


def test_a_small_holdout_limits_only_the_details_of_a_recipe():
    result = audit(logit(SCORE[:120, None]), TRUTH[:120], estimator=LogisticRegression(), refits=2)
    few_rows = finding(result, "few-rows")
    assert few_rows.message == "All but the expected scores rest on only 30 rows held out."
    assert "--holdout" in few_rows.advice
    assert "--holdout" not in finding(audit(truth=TRUTH[:30], score=SCORE[:30]), "few-rows").advice
