"""Predictions that come from the user's own cross-validation."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t

import reportgen
from reportgen import InputError
from reportgen.render.formats.files import render


def cross_validated(repeats=4):
    rng = np.random.default_rng(0)
    truth, case = rng.normal(size=200), np.tile(np.arange(200), repeats)
    fold = np.concatenate([rng.permutation(200) % 5 for _ in range(repeats)])
    table = pd.DataFrame(
        {"case": case, "Fold": fold, "rep": np.arange(repeats).repeat(200), "y": truth[case]}
    )
    luck = rng.normal(0, 0.4, 5 * repeats)[5 * table["rep"] + fold]
    return table.assign(a=0.5 * table["y"] + luck + rng.normal(0, 0.5, len(case)), b=0.2 * table["y"])


def test_folds_give_scores_a_corrected_t_and_a_variance(audit, severities):
    table = cross_validated()
    report = audit(table, "y", pred=["a", "b"], id="case", fold="Fold,rep", metric="mae")
    by_fold = table[["a", "b"]].sub(table["y"], axis=0).abs().groupby([table["rep"], table["Fold"]]).mean()
    assert report.folds.scores[0].values == pytest.approx(by_fold["a"].tolist())
    margin = t.isf(0.025, 19) * (by_fold["a"] - by_fold["b"]).std() * np.sqrt(1 / 20 + 1 / 4)
    (paired,) = report.comparisons
    assert paired.high - paired.value == pytest.approx(margin)
    assert report.decompositions[0].variance == pytest.approx(table.groupby("case")["a"].var().mean())
    assert severities(report)["high-variance"] == "warning" and "undeclared-folds" not in severities(report)
    assert "At least" in render(report.result, ".html").decode()


def test_folds_that_are_not_declared_get_a_finding(audit, severities):
    numbered = cross_validated(1).drop(columns="rep")
    table = numbered.drop(columns="Fold").assign(part=numbered["Fold"].map("Fold{}".format))
    assert severities(audit(table, "y", pred=["a", "b"]))["undeclared-folds"] == "warning"
    assert severities(audit(table, "y", pred="a"))["undeclared-folds"] == "note"


def test_a_column_that_is_only_named_like_folds_gets_a_remark_and_no_finding(audit, severities):
    table = cross_validated(1).drop(columns="rep")
    named, other = (audit(t, "y", pred=["a", "b"]) for t in (table, table.rename(columns={"Fold": "shop"})))
    assert severities(named) == severities(other)
    assert ['--fold "Fold"' in " ".join(one.data.notes) for one in (named, other)] == [True, False]


def test_repeats_without_an_id_are_refused(audit):
    table = (
        cross_validated()
        .drop(columns="case")
        .assign(y=lambda rows: 1 * (rows["y"] > 0), a=lambda rows: 1 * (rows["a"] > 0))
    )
    with pytest.raises(InputError, match="identifies it"):
        audit(table.drop(columns="b"), "y", pred="a", fold="Fold,rep")


def test_repeated_cross_validation_does_not_multiply_the_events():
    rng, case = np.random.default_rng(0), np.tile(np.arange(150), 6)
    repeat, truth = np.arange(900) // 150, 1 * (case < 7)
    score = 1 / (1 + np.exp(5 - 7 * truth - rng.normal(size=150)[case] - rng.normal(0, 0.1, 900)))
    table = pd.DataFrame({"y": truth, "p": score, "id": case, "repeat": repeat, "fold": (case + repeat) % 5})
    result = reportgen.audit(table, "y", score="p", fold="fold,repeat", id="id", resamples=200).result
    (found,) = (finding for finding in result.findings if finding.code == "few-rows")
    assert found.severity == "warning" and "only 7 rows of “1”" in found.message
