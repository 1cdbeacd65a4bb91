"""A group of training runs is judged on its mean, with the luck of both the rows and the seeds."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.metrics import f1_score, mean_absolute_error, roc_auc_score

import reportgen
from reportgen import InputError

ROWS = 400
GROUPS = {"new": ["new0", "new1", "new2", "new3"], "old": ["old0", "old1", "old2"]}
NAMES = [*GROUPS["new"], *GROUPS["old"]]


def audit(table, **options):
    return reportgen.audit(table, "y", **{"resamples": 200, "quiet": True} | options)


@pytest.fixture(scope="module")
def table():
    """The first run is by far the best, so any figure that is taken from it alone stands out."""
    rng = np.random.default_rng(0)
    signal = rng.normal(0, 2, ROWS)
    noise = dict(zip(NAMES, (0.1, 2, 2.5, 3, 1.5, 2, 2.5), strict=True))
    return pd.DataFrame(
        {
            "y": 1 * (rng.random(ROWS) < expit(signal)),
            "site": rng.choice(["east", "west"], ROWS),
            "weight": rng.choice([1.0, 3.0], ROWS),
            **{name: expit(signal + rng.normal(0, size, ROWS)) for name, size in noise.items()},
        }
    )


@pytest.fixture(scope="module")
def report(table):
    rules = ["roc_auc >= 0.76", "roc_auc > old", "no miscalibrated"]
    options = {"metric": ["roc_auc", "f1"], "protected": "site", "favourable": "flagged"}
    return audit(table, score=NAMES, runs=GROUPS, weight="weight", require=rules, **options)


def aucs(rows, group):
    return [roc_auc_score(rows.y, rows[run], sample_weight=rows.weight) for run in GROUPS[group]]


def test_a_group_is_a_model_whose_score_is_the_mean_of_its_runs(table, report):
    assert [(model.name, model.runs) for model in report.models] == list(GROUPS.items())
    assert report.run_groups[0].scores == pytest.approx(aucs(table, "new"))
    assert report.result.estimate("roc_auc", "old").value == pytest.approx(np.mean(aucs(table, "old")))
    f1 = [f1_score(table.y, table[run] >= 0.5, sample_weight=table.weight) for run in GROUPS["new"]]
    assert report.result.estimate("f1").value == pytest.approx(np.mean(f1))


def test_slices_and_protected_groups_are_of_the_mean(table, report):
    east = next(e for e in report.estimates if e.slice and (e.slice.value, e.metric) == ("east", "roc_auc"))
    assert east.value == pytest.approx(np.mean(aucs(table[table.site == "east"], "new")))
    selection = report.fairness[0]
    rows = table[table.site == selection.group]
    flagged = np.average((rows[GROUPS["new"]] >= 0.5).mean(axis=1), weights=rows.weight)
    assert selection.rate.value == pytest.approx(flagged)
    assert east.method == selection.method == "rows and runs"


def test_the_best_run_earns_no_pass(table, report):
    alone = audit(table, score=["new0", "old1"], weight="weight", require=["roc_auc>=0.76", "roc_auc>old1"])
    assert alone.verdict == "pass"
    assert [requirement.verdict for requirement in report.requirements] == [*["inconclusive"] * 2, "fail"]


def test_the_average_prediction_is_scored_apart(table, report):
    averaged = roc_auc_score(table.y, table[GROUPS["new"]].mean(axis=1), sample_weight=table.weight)
    group = report.run_groups[0]
    assert group.averaged.value == pytest.approx(averaged)
    assert group.gain.value == pytest.approx(averaged - np.mean(group.scores))
    assert group.outcome == "better"


def test_the_runs_feed_bias_and_variance_and_error_overlap(table, report):
    brier = next(parts for parts in report.decompositions if (parts.model, parts.loss) == ("new", "brier"))
    assert brier.variance == pytest.approx(np.average(table[GROUPS["new"]].var(axis=1), weights=table.weight))
    assert {overlap.model: overlap.members for overlap in report.error_overlap} == GROUPS
    assert not any(finding.code == "correlated-errors" for finding in report.findings)


@pytest.mark.slow
def test_a_stored_report_says_whose_variance_it_is(report, tmp_path):
    report.save(tmp_path / "runs.json")
    reportgen.load(tmp_path / "runs.json").save(tmp_path / "runs.html")
    text = (tmp_path / "runs.html").read_text(encoding="utf-8")
    assert "variance from the seed, and not that from the training data" in text
    assert "This section is about one run" in text and "63%" not in text


def test_no_warnings_must_hold_for_every_run(table):
    runs = table[["y", "new0"]].assign(same=table.new0, timid=table.new0 / 2)
    options = {
        "score": ["new0", "same", "timid"],
        "require": "no warnings",
        "metric": "roc_auc",
        "resamples": 1000,
    }
    assert audit(runs, runs="net=new0,same", **options).verdict == "pass"
    report = audit(runs, runs="net=new0,same,timid", **options)
    (finding,) = (finding for finding in report.findings if finding.code == "miscalibrated")
    assert report.verdict == "fail" and "in the run “timid”" in finding.message


@pytest.mark.slow
def test_runs_of_marks_are_averaged_and_shown(table, tmp_path):
    marks = table[GROUPS["new"]] > 0.5
    report = reportgen.audit(marks, item_score=GROUPS["new"], runs="new=new*", out=tmp_path / "marks.html")
    assert report.estimates[0].value == pytest.approx(marks.mean().mean())
    assert "The runs of “new”" in (tmp_path / "marks.html").read_text(encoding="utf-8")


def offsets(new, old, noise=0.001):
    """Each run's errors are its own offset, and noise that the runs of its group share."""
    shared = dict(zip(("new", "old"), np.random.default_rng(1).normal(0, noise, (2, ROWS)), strict=True))
    truth = np.linspace(0.5, 99.7, ROWS)
    runs = {f"new{at}": size for at, size in enumerate(new)} | {
        f"old{at}": size for at, size in enumerate(old)
    }
    return pd.DataFrame(
        {"y": truth, **{name: truth + size + shared[name[:3]] for name, size in runs.items()}}
    )


def audit_offsets(table, **options):
    runs = [f"{group}={group}*" for group in ("new", "old") if f"{group}0" in table]
    return audit(table, **{"pred": list(table.columns[1:]), "runs": runs, "metric": "mae"} | options)


def test_where_only_the_seeds_matter_the_intervals_are_students_and_welchs():
    new, old = [1.0, 1.3, 1.1, 1.6, 1.2], [1.2, 1.9, 1.4, 1.3, 1.7]
    report = audit_offsets(offsets(new, old))
    welch = stats.ttest_ind(new, old, equal_var=False).confidence_interval()
    assert report.comparisons[0].ends == pytest.approx(welch, abs=1e-3)
    student = stats.ttest_1samp(new, 0).confidence_interval()
    assert report.result.estimate("mae").ends == pytest.approx(student, abs=1e-3)
    gap = report.luck[1]
    assert gap.of_seeds > gap.of_rows and gap.rows_to_settle is None is report.comparisons[0].rows_to_settle
    # The usual formula for two samples gives 2 · 7.85 · 0.0690 / 0.26² = 16, and Student's t one more.
    assert gap.runs_to_settle in (17, 18)
    assert "more rows alone would not" in " ".join(str(report).split())


def test_runs_that_agree_are_no_surer_than_one():
    table = offsets([1, 1, 1], [], noise=1)
    group, alone = audit_offsets(table), audit(table, pred="new0", metric="mae")
    assert group.estimates[0].ends == pytest.approx(alone.estimates[0].ends)
    assert group.luck[0].of_rows > 1000 * group.luck[0].of_seeds


def test_flawless_runs_keep_the_width_of_a_thin_sample():
    truth = np.arange(30) % 2
    report = reportgen.audit(truth=truth, pred={"a": truth, "b": truth}, runs="net=a,b", metric="accuracy")
    assert report.estimates[0].low == pytest.approx(
        stats.binomtest(30, 30).proportion_ci(method="wilson").low
    )


def test_other_seeds_on_the_same_rows_are_no_drop(tmp_path):
    """The rows alone would prove it, since the two audits are paired."""
    audit_offsets(offsets([1.0, 1.3, 1.1], [], noise=0.3), history=tmp_path)
    (change,) = audit_offsets(
        offsets([1.2, 1.1, 1.5], [], noise=0.3), history=tmp_path
    ).since_last_run.changes
    assert change.value == pytest.approx(0.4 / 3, abs=0.01) and change.model.low < 0


def test_a_users_function_and_fitted_models_are_averaged_too():
    x = np.random.default_rng(2).normal(size=(60, 1))
    y = x[:, 0] + np.sin(9 * x[:, 0])
    fits = {f"fit{at}": LinearRegression().fit(x[at::3], y[at::3]) for at in range(3)}

    def miss(truth, pred):
        return np.abs(truth - pred).mean()

    report = reportgen.audit(x, y, model=fits, runs={"line": list(fits)}, metric=miss, resamples=50)
    expected = np.mean([mean_absolute_error(y, fit.predict(x)) for fit in fits.values()])
    assert report.estimates[0].value == pytest.approx(expected)


def test_a_long_table_may_number_its_runs(table):
    long = pd.concat(table[["y"]].assign(seed=at, p=table[run]) for at, run in enumerate(GROUPS["new"]))
    options = {"model_column": "seed", "runs": {"new": range(4)}, "metric": "roc_auc"}
    report = audit(long.reset_index(drop=True), score="p", require="roc_auc>0.6", **options)
    assert report.estimates[0].value == pytest.approx(np.mean(aucs(table.assign(weight=1), "new")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": "net=new0"}, "at least two runs"),
        ({"runs": "net=new0,nwe1"}, "names no model 'nwe1'"),
        ({"runs": ["a=new0,new1", "b=new1,new2"]}, "twice"),
        ({"runs": "old0=new0,new1"}, "both a model and a group"),
        ({"runs": ["new0", "new1"]}, "a group's name"),
        ({"runs": {"net": [np.zeros(3), np.zeros(3)]}}, "a group's name"),
        ({"runs": "net=new0,new1", "review": "new0"}, "names no model 'new0'"),
        ({"runs": "net=new0,flag", "pred": {"flag": np.arange(ROWS) % 2}}, "different kinds of output"),
        ({"runs": "net=new0,new1", "estimator": "sklearn.dummy:DummyClassifier"}, "audit them apart"),
    ],
)
def test_groups_that_cannot_be_judged_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        audit(table, score=NAMES, **options)


def with_a_stray_run(seed, stray):
    """The first run is sound. `stray` gives the logits of the second from the true ones."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(0, 1.5, 2000)
    truth = 1 * (rng.random(2000) < expit(signal))
    return pd.DataFrame({"y": truth, "day": np.arange(2000), "a": expit(signal), "b": expit(stray(signal))})


@pytest.mark.parametrize(("shift", "verdict"), [(0, "pass"), (2, "fail")])
def test_the_output_of_every_run_is_watched_for_drift(shift, verdict):
    options = {"score": ["a", "b"], "runs": "net=a,b", "require": ["no population-shift", "psi < 0.1"]}
    before, now = with_a_stray_run(0, lambda x: x - 1), with_a_stray_run(1, lambda x: x - 1 + shift)
    report = audit(now, reference=before, metric="accuracy", resamples=20, **options)
    assert [requirement.verdict for requirement in report.requirements] == [verdict, verdict]
    assert report.drift[0].column == "net" and (not shift or report.drift[0].run == "b")


def test_rows_that_lack_an_outcome_are_contrasted_by_every_run():
    table = with_a_stray_run(0, lambda x: x + 2 * (np.arange(2000) < 500))
    table["y"] = table.y.where(table.day >= 500)
    report = audit(table, score=["a", "b"], runs="net=a,b", watch=[], metric="accuracy", resamples=20)
    assert report.pending.contrasts[0].run == "b" and report.pending.contrasts[0].p_value < 1e-6


def test_dependence_over_time_is_read_from_every_run():
    table = with_a_stray_run(0, lambda x: x * np.where(np.arange(2000) // 200 % 2, 1, -1))
    table["c"] = table.b
    first, last = (
        audit(table, score=order, runs={"net": order}, time="day", metric="accuracy").data.sampling
        for order in (["a", "b", "c"], ["c", "b", "a"])
    )
    assert first.effective_rows == pytest.approx(last.effective_rows) and first.effective_rows < 400


def test_a_wide_interval_asks_for_what_would_narrow_it():
    table = with_a_stray_run(0, lambda x: x + np.random.default_rng(1).normal(0, 2, 2000))
    report = audit(table, score=["a", "b"], runs="net=a,b", metric="accuracy")
    (finding,) = (finding for finding in report.findings if finding.code == "few-rows")
    assert "too few training runs" in finding.message and finding.advice.startswith("Train more runs")
    checks = table.assign(judge=table.a > 0.5, people=table.y.where(table.day < 20))
    report = reportgen.audit(checks, item_score="judge", checked="people", resamples=200)
    (finding,) = (finding for finding in report.findings if finding.code == "few-rows")
    assert "only 20 items" in finding.message and finding.advice.startswith("Have people check about")


def test_a_leak_is_found_in_whichever_run_reads_it():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=200), "noise": rng.normal(size=200)})
    table["y"] = table.x + rng.normal(size=200)
    table["copy"] = 2 * table.y
    inputs = {"a": ["x"], "b": ["x", "noise"], "c": ["x", "copy"]}
    fits = {name: LinearRegression().fit(table[columns], table.y) for name, columns in inputs.items()}
    options = {"require": "no leaking-feature", "metric": "mae", "explain": 0, "resamples": 20}
    for runs, verdict in (("ab", "pass"), ("abc", "fail")):
        models = {run: fits[run] for run in runs}
        assert audit(table, model=models, runs={"net": list(runs)}, **options).verdict == verdict


@pytest.mark.parametrize(
    ("model", "message"),
    [({"wide": [LinearRegression()] * 2}, "group them with runs="), ({"0.bias": np.ones(2)}, "state_dict")],
)
def test_what_is_no_model_gets_fitting_advice(table, model, message):
    with pytest.raises(InputError, match=message):
        audit(table, model=model)


def in_both_orders(table, kind="score", **options):
    return [audit(table, runs={"net": runs}, **{kind: runs}, **options) for runs in (["a", "b"], ["b", "a"])]


@pytest.mark.parametrize(
    ("stray", "options", "code"),
    [
        (lambda x: 3 * x, {}, "miscalibrated"),
        (lambda x: np.where(x < -1, -np.inf, x), {}, "certain-miss"),
        (lambda x: np.where(np.arange(2000) > 1700, -x, x), {"search": "place"}, "weak-slice"),
    ],
)
def test_a_fault_in_any_run_is_found_and_named_in_either_order(stray, options, code):
    table = with_a_stray_run(0, stray).assign(place=lambda rows: rows.pop("day") // 100)
    first, second = in_both_orders(table, **options)
    assert {(one.code, one.status) for one in first.checks} == {
        (one.code, one.status) for one in second.checks
    }
    for report in (first, second):
        assert any(one.code == code and "in the run “b”" in one.message for one in report.findings)


def test_a_rivals_fault_is_found_in_any_of_its_runs():
    table = with_a_stray_run(0, lambda x: np.where(x < -1, -np.inf, x)).assign(own=lambda rows: rows.a)
    report = audit(table, score=["own", "a", "b"], runs="old=a,b")
    (miss,) = (finding for finding in report.findings if finding.code == "certain-miss")
    assert miss.model == "old" and "in the run “b”" in miss.message


def test_how_hard_a_slice_is_does_not_depend_on_the_order():
    table = with_a_stray_run(0, lambda x: x + np.random.default_rng(1).normal(0, 2, 2000))
    first, second = in_both_orders(table.assign(is_high=table.a > 0.6), by="is_high", metric="roc_auc")
    assert [gap.expected for gap in first.slice_gaps] == pytest.approx(
        [g.expected for g in second.slice_gaps]
    )


def test_page_one_names_the_run_of_figures_that_are_not_the_groups(tmp_path):
    truth = np.tile(list("pqr"), 100)
    table = pd.DataFrame({"y": truth, "a": np.roll(truth, 1), "b": np.where(truth == "p", "q", truth)})
    for report, run in zip(in_both_orders(table, "pred"), "ab", strict=True):
        report.save(tmp_path / "summary.md")
        text = (tmp_path / "summary.md").read_text(encoding="utf-8")
        assert re.search(f"misses most is “p”.*That is for the run “{run}”", text)
