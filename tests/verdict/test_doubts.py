"""A pass needs a sound audit, a check that rules the fault out, and every value of a slicing column."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_curve
from sklearn.tree import DecisionTreeClassifier

from reportgen import InputError
from reportgen.render.formats.files import render
from tests.support.audits import audit, calibrated, check, finding


def hits(rows, accuracy=0.95, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    return pd.DataFrame({"y": y, "p": np.where(rng.random(rows) < accuracy, y, 1 - y).astype(float)})


def passes_only_when_waived(code, *arguments, **options):
    result = audit(*arguments, **options)
    assert result.verdict == "inconclusive" and code in result.requirements[0].explanation
    waive = {found.code: "Known." for found in result.doubts()}
    return audit(*arguments, **options, waive=waive).verdict == "pass"


@pytest.fixture(scope="module")
def noise():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc")).assign(y=rng.integers(2, size=300))
    return table, DecisionTreeClassifier().fit(table[list("abc")], table.y)


def test_a_model_tested_on_its_training_rows(noise):
    table, tree = noise
    options = {"model": tree, "require": "accuracy>=0.9"}
    assert passes_only_when_waived("train-test-overlap", table, "y", test=table, **options)
    assert passes_only_when_waived("suspiciously-perfect", table, "y", **options)


def test_a_leaking_column(noise):
    table = noise[0].assign(a=noise[0].y + 0.01 * noise[0].a)
    options = {"estimator": DecisionTreeClassifier(), "refits": 5, "require": "accuracy>=0.8"}
    assert passes_only_when_waived("leaking-feature", table, "y", **options)


def test_stale_data(tmp_path):
    options = {"pred": "p", "history": tmp_path, "require": "accuracy>=0.8"}
    assert audit(hits(500), "y", **options).verdict == "pass"
    assert passes_only_when_waived("stale-data", hits(500), "y", **options)


def test_a_doubt_does_not_soften_a_failure(noise):
    assert audit(noise[0], "y", model=noise[1], require="accuracy<0.5").verdict == "fail"


@pytest.mark.parametrize("where", ["a slice", "a class in a slice", "heavy rows"])
def test_missing_predictions_that_gather(where):
    table = hits(4000).assign(shop=np.arange(4000) % 8, w=1.0)
    lacking = {
        "a slice": table.index[table.shop == 3][:80],
        "a class in a slice": table.index[(table.shop == 3) & (table.y == 1)][:22],
        "heavy rows": table.index[:20],
    }[where]
    table.loc[lacking, ["p", "w"]] = np.nan, 50 if where == "heavy rows" else 1
    options = {"pred": "p", "by": "shop", "weight": "w", "require": "accuracy>=0.8"}
    assert passes_only_when_waived("rows-dropped", table, "y", **options)


def test_the_largest_values_without_a_prediction():
    y = np.random.default_rng(0).lognormal(size=2000)
    pred = np.where(y > np.quantile(y, 0.97), np.nan, 1.2 * y)
    assert passes_only_when_waived("rows-dropped", truth=y, pred=pred, require="mae<=2")


def test_a_few_gaps_at_random_and_missing_truths_block_nothing():
    table = hits(4000).assign(shop=np.arange(4000) % 12)
    table.loc[table.sample(80, random_state=0).index, "p"] = np.nan
    table.loc[table.sample(1200, random_state=1).index, "y"] = np.nan
    assert audit(table, "y", pred="p", by="shop", require="accuracy>=0.8").verdict == "pass"


@pytest.mark.parametrize("names", ["words", "numbers"])
def test_every_value_is_judged_however_many(names):
    table = hits(150 * 60, 0.99).assign(shop=np.arange(150 * 60) // 60 + 1000)
    table = table.assign(shop=table.shop.map("shop {}".format)) if names == "words" else table
    options = {"pred": "p", "by": "shop", "require": "accuracy>=0.75 in every slice", "metric": "accuracy"}
    assert audit(table, "y", **options).requirements[0].explanation == "It is met in all 150 slices."
    table.loc[table.index[-60:-20], "p"] = 1 - table.y
    requirement = audit(table, "y", **options).requirements[0]
    assert requirement.verdict == "fail" and "1149”" in requirement.explanation


@pytest.mark.parametrize("kind", ["tiny", "unlabelled", "tiny gaps"])
def test_a_value_that_cannot_be_judged_is_no_pass_unless_the_user_draws_a_line(kind):
    table = hits(2000).assign(shop=np.resize(["a", "b"], 2000))
    table.loc[: 29 if kind == "unlabelled" else 3, "shop"] = None if kind == "tiny gaps" else "rare"
    table.loc[:29, "y"] = np.nan if kind == "unlabelled" else table.y
    rules = [
        f"accuracy>=0.8 in every slice{size}"
        for size in ("", " of at least 100 rows", " of at least 5000 rows")
    ]
    result = audit(table, "y", pred="p", by="shop", require=rules)
    assert [r.verdict for r in result.requirements] == ["inconclusive", "pass", "inconclusive"]
    assert "rare" not in result.model_dump_json().replace("rare value", "")


@pytest.mark.parametrize(
    "rule",
    [
        "accuracy>=0",
        "recall>0",
        "accuracy<=1",
        "mcc>=-1",
        "brier<=20",
        "brier>=0",
        "log_loss<30",
        "accuracy>=old-2",
    ],
)
def test_a_bound_that_cannot_fail_is_refused(rule):
    truth, score = calibrated(100)
    with pytest.raises(InputError, match=r"cannot fail|percent"):
        audit(truth=truth, score={"new": score, "old": score**2}, require=rule)


@pytest.mark.parametrize(
    ("code", "enough"), [("miscalibrated", 20_000), ("weak-slice", 20_000), ("performance-shift", 20_000)]
)
def test_a_check_passes_only_with_rows_enough_to_rule_the_fault_out(code, enough):
    for rows, status, verdict in ((150, "undecided", "inconclusive"), (enough, "passed", "pass")):
        truth, score = calibrated(rows)
        options = {"by": {"half": np.arange(rows) % 2}, "time": np.arange(rows), "metric": "roc_auc"}
        result = audit(truth=truth, score=score, require=f"no {code}", **options)
        assert (check(result, code).status, result.verdict) == (status, verdict)
        page = render(result, ".html", summary=True).decode()
        subject = "well calibrated" if code == "miscalibrated" else "where or when it may fail"
        assert (subject in page.partition("Still open:")[2]) == (status == "undecided")


@pytest.mark.parametrize("rows", [500, 5000])
def test_probabilities_that_are_off_by_the_stated_size_are_seldom_cleared(rows):
    def status(seed):
        truth, score = calibrated(rows, seed)
        shifted = expit(logit(score) + 0.175)  # 0.03 on average
        return check(audit(truth=truth, score=shifted, metric="brier", resamples=200), "miscalibrated").status

    assert [status(seed) for seed in range(40)].count("passed") <= 2


def test_no_proven_drop_passes_and_says_how_large_one_could_be(tmp_path):
    for seed in range(2):
        result = audit(hits(300, seed=seed), "y", pred="p", history=tmp_path, require="no performance-drop")
    drop = -result.since_last_run.changes[0].low
    assert (result.verdict, check(result, "performance-drop").status) == ("pass", "undecided")
    assert f"by up to {drop:.2f}" in result.requirements[0].explanation


def youden(truth, score):
    false_alarms, recall, cuts = roc_curve(truth, score)
    return float(cuts[np.argmax(recall - false_alarms)])


def balanced_accuracy(truth, flagged):
    return (flagged[truth == 1].mean() + 1 - flagged[truth == 0].mean()) / 2


def test_the_optimism_of_a_tuned_threshold_is_that_seen_on_new_rows():
    new_truth, new_score = calibrated(200_000, 99)
    said, seen = [], []
    for seed in range(30):
        truth, score = calibrated(150, seed)
        cut = youden(truth, score / 2)
        result = audit(truth=truth, score=score / 2, threshold=cut, metric="balanced_accuracy")
        assert result.tuned_threshold.is_from_these_rows and finding(result, "tuned-threshold")
        said.append(result.tuned_threshold.optimism["balanced_accuracy"])
        seen.append(result.estimates[0].value - balanced_accuracy(new_truth, new_score / 2 >= cut))
    assert np.mean(said) == pytest.approx(np.mean(seen), abs=0.012)


def test_a_pass_must_stand_without_that_optimism():
    truth, score = calibrated(150)
    options = {"truth": truth, "score": score / 2, "threshold": youden(truth, score / 2)}
    rule = f"balanced_accuracy >= {audit(**options).estimate('balanced_accuracy').low - 0.002}"
    assert audit(**options, require=rule).verdict == "inconclusive"
    assert audit(**options, require=rule, waive={"tuned-threshold": "Set last year."}).verdict == "pass"


def test_a_threshold_from_other_rows_never_warns():
    for seed in range(30):
        cut, (truth, score) = youden(*calibrated(300, 100 + seed)), calibrated(300, seed)
        tuned = audit(truth=truth, score=score, threshold=cut, metric="f1", resamples=50).tuned_threshold
        assert tuned is None or not tuned.is_from_these_rows
