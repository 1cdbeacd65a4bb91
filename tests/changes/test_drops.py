"""Which falls count as a drop, and which a watched column explains."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss, roc_auc_score

import reportgen
from reportgen.errors import InputError
from tests.support.monitoring import alarms, applicants

NO_DROP = "no performance-drop"
QUICK = {"resamples": 200, "waive": "few-resamples=For speed."}


def audit(table, reference=None, **options):
    model = {} if "pred" in options else {"score": "p"}
    return reportgen.audit(table, "y", reference=reference, **QUICK | model | options)


def drop(report):
    return next(finding for finding in report.findings if finding.code == "performance-drop")


def test_a_trade_at_the_threshold_is_a_note_unless_its_metric_is_required():
    before = applicants(0)
    options = {"threshold": 0.4, "metric": ["roc_auc", "specificity", "recall"]}
    reference, bolder = audit(before, **options), before.assign(p=before.p**0.8)
    report = audit(bolder, reference, require=NO_DROP, **options)
    assert report.verdict == "pass" and drop(report).severity == "note"
    assert (
        "specificity" in drop(report).message
        and "a trade at the threshold: its recall" in drop(report).message
    )
    report = audit(bolder, reference, require=[NO_DROP, "specificity >= 0.5"], **options)
    assert report.verdict == "fail" and "a trade at the threshold" in drop(report).message


@pytest.mark.parametrize(
    ("accuracy", "verdict"), [(0.9, "pass"), (0.88, "pass"), (0.866, "inconclusive"), (0.84, "fail")]
)
def test_beyond_sets_the_size_of_a_drop(accuracy, verdict):
    def marks(share, seed):
        return np.random.default_rng(seed).permutation(6000) < share * 6000

    reference = reportgen.audit(item_score=marks(0.9, 0), **QUICK)
    rule = f"{NO_DROP} beyond 0.03"
    report = reportgen.audit(item_score=marks(accuracy, 1), reference=reference, require=rule, **QUICK)
    assert report.verdict == verdict and ("performance-drop" in alarms(report)) == (verdict == "fail")
    assert report.requirements[0].description.endswith("beyond 0.03")


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ([f"{NO_DROP} beyond 3"], "percentage points"),
        ([f"{NO_DROP} beyond 3%"], "plain number"),
        ([f"{NO_DROP} beyond -0.03"], "plain number"),
        (["no stale-data beyond 0.03"], "Only"),
        ([NO_DROP, f"{NO_DROP} beyond 0.03"], "two sizes"),
    ],
)
def test_a_size_that_cannot_be_meant_is_refused(rules, words):
    with pytest.raises(InputError, match=words):
        audit(applicants(0, 100), applicants(1, 100), require=rules)


def households(seed, small, task, noise=0.0):
    """Small households are harder at any prediction. `noise` makes the model worse for all."""
    rng = np.random.default_rng(seed)
    is_small, odds = rng.random(3000) < small, rng.normal(0, 1.5, 3000)
    y = odds + rng.logistic(0, np.where(is_small, 2, 0.7))
    shown = odds + noise * rng.normal(size=3000)
    y, p = {"numbers": (y, shown), "scores": (y > 0, expit(shown)), "labels": (y > 0, shown > 0)}[task]
    return pd.DataFrame({"y": y, "p": p, "small": is_small, "other": rng.normal(size=3000)})


@pytest.mark.parametrize(
    ("task", "metric"), [("numbers", "rmse"), ("scores", "roc_auc"), ("labels", "accuracy")]
)
def test_a_watched_column_explains_harder_cases_but_not_a_worse_model(task, metric):
    options = {"metric": metric} | ({} if task == "scores" else {"pred": "p"})
    reference, today = audit(households(0, 0.3, task), watch="all", **options), households(1, 0.85, task)
    assert "performance-drop" in alarms(audit(today, reference, **options))
    options["watch"] = "all"
    report = audit(today, reference, **options)
    assert "performance-drop" not in alarms(report) and report.since_reference.allows_for == "small"
    (expected,) = audit(today.drop(columns="y"), reference, **options).expected
    assert expected.low < report.score(metric).value < expected.high
    assert "performance-drop" in alarms(audit(households(2, 0.85, task, noise=3), reference, **options))


def test_a_constant_category_is_sound_only_if_the_outcomes_bear_it_out():
    options = {"pred": "p", "metric": "rmse", "watch": "small"}
    reference = audit(households(0, 0.3, "numbers"), **options)
    found = alarms(audit(households(1, 1, "numbers"), reference, **options))
    assert found - {"few-resamples"} == {"population-shift"}
    stuck = households(1, 0.3, "numbers").assign(small=True)
    assert "broken-input" in alarms(audit(stuck, reference, **options))


def test_a_cluster_counts_for_as_many_rows_as_it_is_worth():
    """Shops differ in their size, and not in their customers' ages."""
    rng, shop = np.random.default_rng(0), np.arange(2000) // 50
    table = applicants(0).assign(shop=shop, size=rng.normal(size=40)[shop])
    profile = audit(table, cluster="shop", watch="age,size", metric="roc_auc").profile
    age, size = (column.rows for column in profile.watched)
    assert 1200 < age <= 2000 and size == pytest.approx(40, rel=0.1) and sum(profile.relation.rows) > 1200


def in_two_kinds(seed, share, kind, noise=0.0):
    """The model says little about the rows that have `x`, at any prediction."""
    rng = np.random.default_rng(seed)
    x, z = rng.random(3000) < share, rng.normal(0, 1, (3000, 3))
    true, shown = z * np.where(x, 0.3, 1.4)[:, None], z + noise * rng.normal(size=z.shape)
    if kind == "follow-up":
        time, end = rng.exponential(np.exp(1 - true[:, 0])), rng.uniform(0.2, 3, 3000)
        risk = 1 - np.exp(-np.exp(shown[:, 0] - 1))
        return pd.DataFrame({"y": time < end, "t": np.minimum(time, end), "p": risk, "x": x})
    if kind == "exposure":
        years = rng.uniform(0.2, 2, 3000)
        claims = rng.poisson(years * np.exp(true[:, 0] / 2))
        return pd.DataFrame({"y": claims, "years": years, "p": np.exp(shown[:, 0] / 2), "x": x})
    truth = np.array(list("abc"))[(1.5 * true + rng.gumbel(size=z.shape)).argmax(axis=1)]
    return pd.DataFrame(softmax(1.5 * shown, axis=1), columns=list("abc")).assign(y=truth, x=x)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("follow-up", {"follow_up": "t", "horizon": 1}),
        ("exposure", {"pred": "p", "exposure": "years"}),
        ("classes", {"score": "a,b,c"}),
    ],
)
def test_a_watched_column_is_allowed_for_in_each_kind_of_task(kind, options):
    reference, today = audit(in_two_kinds(0, 0.3, kind), watch="x", **options), in_two_kinds(1, 0.8, kind)
    assert "performance-drop" in alarms(audit(today, reference, **options))
    report = audit(today, reference, watch="x", **options)
    assert "performance-drop" not in alarms(report) and report.since_reference.allows_for == "x"
    worse = in_two_kinds(2, 0.8, kind, noise=3)
    assert "performance-drop" in alarms(audit(worse, reference, watch="x", **options))


@pytest.mark.slow
def test_a_number_that_moves_within_its_bins_is_allowed_for():
    """Errors have the SD exp(0.4 x), so at x ~ N(1, 1) the RMSE is exp(0.56). Bins alone give too little."""

    def rows(seed, mean):
        rng = np.random.default_rng(seed)
        x, p = rng.normal(mean, 1, 1500), rng.normal(0, 1, 1500)
        return pd.DataFrame({"y": p + np.exp(0.4 * x) * rng.choice([-1, 1], 1500), "p": p, "x": x})

    options = {"pred": "p", "metric": "rmse", "watch": "x"}
    changes = [
        audit(rows([s, 1], 1), rows([s, 0], 0), **options).since_reference.changes[0] for s in range(12)
    ]
    implied = np.mean([change.before + change.population for change in changes])
    assert implied == pytest.approx(np.exp(0.56), rel=0.025)


def test_the_scores_of_several_classes_have_a_populations_part():
    metrics = ["log_loss", "brier", "roc_auc"]
    options = {"score": "a,b,c", "metric": metrics, "watch": "x"}
    reference = audit(in_two_kinds(0, 0.3, "classes"), **options)
    report = audit(in_two_kinds(1, 0.8, "classes"), reference, **options)
    assert "performance-drop" not in alarms(report)
    many = pd.concat([in_two_kinds(seed, 0.8, "classes") for seed in range(2, 12)])
    truth, scores = pd.get_dummies(many.y).to_numpy(float), many[list("abc")].to_numpy()
    true = [log_loss(truth, scores), ((truth - scores) ** 2).sum(axis=1).mean(), roc_auc_score(truth, scores)]
    for change, expected, value in zip(report.since_reference.changes, report.expected, true, strict=True):
        assert change.outcome == "worse" and change.model.low < 0 < change.model.high
        assert expected.low < value < expected.high and not expected.low < change.before < expected.high
    worse = audit(in_two_kinds(2, 0.8, "classes", noise=1), reference, **options)
    assert worse.since_reference.dropped == ["log_loss"]


def test_the_curves_of_a_very_sure_model_imply_its_own_scores_for_its_own_outputs():
    table = in_two_kinds(0, 0.3, "classes")
    table[list("abc")] = softmax(8 * np.log(table[list("abc")].to_numpy()), axis=1)
    options = {"score": "a,b,c", "metric": "log_loss"}
    reference = audit(table, **options)
    (expected,) = audit(table.drop(columns="y"), reference, **options).expected
    assert expected.value == pytest.approx(reference.score("log_loss").value)


@pytest.mark.parametrize(
    ("metric", "share", "noise", "verdict"),
    [
        ("c_index", 0.8, 0, "inconclusive"),
        ("c_index", 0.3, 3, "fail"),
        ("c_index,roc_auc", 0.8, 0, "inconclusive"),
        ("c_index,roc_auc", 0.8, 3, "fail"),
    ],
)
def test_a_fall_that_cannot_be_split_is_not_blamed_on_the_model_after_a_shift(metric, share, noise, verdict):
    options = {"follow_up": "t", "horizon": 1, "metric": metric, "watch": "x"}
    reference = audit(in_two_kinds(0, 0.3, "follow-up"), **options)
    report = audit(in_two_kinds(1, share, "follow-up", noise), reference, require=NO_DROP, **options)
    assert report.verdict == verdict and ("performance-drop" in alarms(report)) == (verdict == "fail")


def test_of_two_shifted_columns_the_one_that_changes_the_slope_is_allowed_for():
    """`flat` tilts the errors, but changes neither their mean nor their size. `other` moves them a little."""

    def rows(seed, share):
        rng = np.random.default_rng(seed)
        (flat, other), p = rng.random((2, 3000)) < share, rng.normal(size=3000)
        y = p * np.where(flat, 0.5, 1.5) + 0.1 * other + rng.normal(0, 0.5, 3000)
        return pd.DataFrame({"y": y, "p": p, "flat": flat, "other": other})

    report = audit(rows(1, 0.9), rows(0, 0.5), pred="p", metric="rmse", watch="other,flat")
    assert report.since_reference.allows_for == "flat"
