"""A user's metric gets what it expects, and no code of theirs can make a run look finished."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, cohen_kappa_score, log_loss, roc_auc_score

import reportgen
from tests.support.audits import audit, calibrated
from tests.support.commands import AUDIT, installed

TRUTH, SCORE = calibrated(300)
SCORE[:20] = SCORE[:20].round()  # as a forest's are
LABELS = 1 * (SCORE >= 0.5)


def cost(y, p):
    return (5 * ((y == 1) & (p == 0)) + ((y == 0) & (p == 1))).mean()


def in_arithmetic(y, p):
    return (5 * y * (1 - p) + (1 - y) * p).mean()


@pytest.mark.parametrize(
    ("function", "given"),
    [
        (cost, "labels"),
        (cohen_kappa_score, "labels"),
        (lambda y, p: (y == p.astype(int)).mean(), "labels"),
        (lambda y, labels: in_arithmetic(y, labels), "labels"),
        (lambda y, score: in_arithmetic(y, score), "scores"),
        (lambda y, p: y[p >= 0.9].mean(), "scores"),
        (roc_auc_score, "scores"),
        (brier_score_loss, "scores"),
        (log_loss, "scores"),
    ],
)
def test_a_function_gets_what_it_expects(function, given):
    result = audit(truth=TRUTH, score=SCORE, metric={"own": partial(function)}, resamples=20)
    assert result.headline.given == given
    assert result.estimate("own").value == function(TRUTH, LABELS if given == "labels" else SCORE)


@pytest.mark.parametrize(("function", "ours"), [(roc_auc_score, "roc_auc"), (cohen_kappa_score, "kappa")])
def test_a_known_function_keeps_its_name_and_gets_our_interval(function, ours):
    result = audit(truth=TRUTH, score=SCORE, metric=[function, ours])
    assert result.estimate(function.__name__).ends == result.estimate(ours).ends


def test_a_rival_with_scores_gets_labels_too():
    result = audit(truth=TRUTH, pred={"new": LABELS}, score={"old": SCORE}, review="new", metric=cost)
    assert result.estimate("cost", "old").value == result.estimate("cost").value == cost(TRUTH, LABELS)


def test_labels_that_do_not_exist_are_asked_for():
    with pytest.raises(reportgen.InputError, match="no threshold"):
        audit(truth=TRUTH, score=100 * SCORE + 7, metric=cost)


def test_where_it_is_unclear_a_metric_object_settles_it():
    with pytest.raises(reportgen.InputError, match=r"reportgen\.Metric"):
        audit(truth=TRUTH, score=SCORE, metric=in_arithmetic)
    metric = reportgen.Metric(in_arithmetic, name="cost", needs="labels", better="lower")
    result = audit(
        truth=TRUTH, score={"new": SCORE, "old": np.roll(SCORE, 1)}, metric=metric, require="cost<old"
    )
    assert result.estimate("cost").value == pytest.approx(cost(TRUTH, LABELS))
    assert (result.comparisons[0].outcome, result.verdict) == ("better", "pass")
    assert reportgen.interval(metric, TRUTH, SCORE).value == result.estimate("cost").value


LATE = (
    "calls = []\ndef metric(y, score):\n    calls.append(1)\n    if len(calls) > 30:\n        {}\n    return "
    "score.mean()\n"
)


@pytest.mark.parametrize("ending", ["sys.exit()", "sys.exit(0)", "os._exit(0)"])
def test_a_metric_that_ends_the_process(folder, ending):
    Path("own.py").write_text("import os, sys\n" + LATE.format(ending))
    done = installed(*AUDIT, "--metric", "own.py:metric")
    assert done.returncode == 2 and "did not finish" in done.stderr and "Traceback" not in done.stderr


def test_from_python_it_is_an_input_error():
    def leaves(y, p):
        raise SystemExit

    for call in (
        lambda: audit(truth=TRUTH, score=SCORE, metric=leaves),
        lambda: reportgen.interval(leaves, TRUTH, SCORE),
    ):
        with pytest.raises(reportgen.InputError, match=r"sys\.exit"):
            call()


def test_outputs_land_where_asked_though_a_metric_changes_folder(command, folder):
    (folder / "elsewhere").mkdir()
    Path("own.py").write_text("import os\n" + LATE.format(f"os.chdir({str(folder / 'elsewhere')!r})"))
    assert command(*AUDIT, "--metric", "own.py:metric", "--out", "r.json").status == 0
    assert (folder / "r.json").exists()


def high_error(truth, pred):
    return np.quantile(np.abs(truth - pred), 0.95)


def near_enough(truth, pred):
    return (np.abs(truth - pred) < 2.5).mean()


def test_a_high_quantile_of_few_errors_earns_no_pass():
    """The true value is 1.96, and a third of these samples hold no error so large."""
    rng = np.random.default_rng(0)
    for rows in (12, 20, 30) * 5:
        truth = rng.normal(50, 10, rows)
        pred = truth + rng.normal(size=rows)
        options = {"pred": pred, "metric": high_error, "require": "high_error <= 1.9", "resamples": 400}
        assert reportgen.audit(None, truth, **options).result.verdict != "pass"


def test_a_quantile_of_many_errors_and_a_share_near_one_stay_reliable():
    rng = np.random.default_rng(0)
    truth, errors = rng.normal(50, 10, 300), np.r_[3, -3, rng.uniform(-2, 2, 298)]
    for function in (high_error, near_enough):
        assert reportgen.interval(function, truth, truth + errors, resamples=400).unreliable is None


def test_page_one_does_not_vouch_for_groups_that_a_metric_without_a_side_cannot_compare(tmp_path):
    rng = np.random.default_rng(0)
    truth, group = rng.normal(50, 10, 400), np.arange(400) % 2
    pred = truth + rng.normal(size=400) * (1 + 2 * group)
    reportgen.audit(None, truth, pred=pred, by=group, metric=high_error, resamples=100).save(
        tmp_path / "a.md"
    )
    text = (tmp_path / "a.md").read_text(encoding="utf-8")
    assert "could not be compared" in text and "No group" not in text
