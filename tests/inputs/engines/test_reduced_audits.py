"""What an audit of counts or of a sample says, refuses and leaves undecided."""

import numpy as np
import pytest
from scipy.special import expit, logit

import reportgen
from reportgen.errors import InputError
from reportgen.render.page_one.scope import scope
from tests.inputs.engines.support import BINARY, NUMBERS, QUICK, limits, loans, on_duckdb, values_of

slow = pytest.mark.slow


def audit_large(table, *, lines=None, **options):
    with limits(lines=lines):
        return reportgen.audit(on_duckdb(table), **options)


SCORES = {
    "logit": (logit, {"score_type": "logit", "threshold": 0.3}),
    "percent": (lambda p: 100 * p, {"score_type": "percent", "threshold": 33.333}),
    "points": (lambda p: 600 + 50 * logit(p), {"threshold": 580}),
    "reversed": (lambda p: (1 - p).round(3), {"score_type": "reversed", "threshold": 0.57}),
    "narrow": (lambda p: 0.5 + p / 1000, {}),
    "tiny": (lambda p: p**8 / 1000, {}),
    "near one": (lambda p: 1 - (1 - p) / 1e7, {}),
    "float32": (lambda p: p.round(2).astype("float32"), {"threshold": 0.29}),
}


@slow
@pytest.mark.parametrize("kind", SCORES)
def test_scores_on_any_scale_are_counted_with_their_estimates(kind):
    scale, options = SCORES[kind]
    table = loans(4000).assign(p=lambda table: scale(table.p))
    plain, counted = reportgen.audit(table, **BINARY, **options), audit_large(table, **BINARY, **options)
    assert counted.data.reduction.method == "counts"
    assert values_of(counted) == pytest.approx(values_of(plain), abs=5e-5)
    assert counted.classification.confusion == plain.classification.confusion


@slow
@pytest.mark.parametrize("kind", ["percent", "points"])
def test_a_table_that_is_sorted_by_its_score_is_counted(kind, monkeypatch):
    monkeypatch.setattr("reportgen.inputs.engines.reduce.PILOT_ROWS", 20)
    scale, options = SCORES[kind]
    table = loans(4000).assign(p=lambda table: scale(table.p)).sort_values("p")[["y", "p"]]
    plain, counted = reportgen.audit(table, **BINARY, **options), audit_large(table, **BINARY, **options)
    assert values_of(counted) == pytest.approx(values_of(plain), abs=5e-5)


@slow
def test_scores_that_rounding_would_tie_are_sampled():
    table = loans(4000).assign(p=lambda table: 0.4 + table.p / 1e12)
    assert audit_large(table, **BINARY).data.reduction.method == "rows"


@slow
@pytest.mark.parametrize("option", ["weight", "count"])
def test_the_users_own_weights_and_counts_are_kept(option):
    table = loans(3000).assign(w=lambda table: 1 + 3 * table.y)
    plain, counted = (audit(table, **BINARY, **{option: "w"}) for audit in (reportgen.audit, audit_large))
    assert (counted.rows, values_of(counted)) == (plain.rows, pytest.approx(values_of(plain), abs=5e-5))


@slow
def test_a_sample_multiplies_the_users_weights():
    table = loans(12_000).assign(w=lambda table: np.where(table.region == "isles", 50, 1))
    score = audit_large(table, lines=500, by="region", weight="w", **NUMBERS).score("mae")
    assert (
        abs(score.value - np.average((table.amount - table.guess).abs(), weights=table.w))
        < score.high - score.low
    )


@slow
def test_a_marker_that_where_leaves_out_still_counts_as_a_missing_prediction():
    table = loans(3000)
    table.loc[:99, "p"] = -999
    plain, counted = (audit(table, where="p>=0.1", **BINARY) for audit in (reportgen.audit, audit_large))
    assert (counted.data.dropped, counted.rows) == (plain.data.dropped, plain.rows)
    assert counted.data.rows_not_chosen == plain.data.rows_not_chosen


def test_page_one_says_how_and_a_check_that_cannot_be_made_never_passes():
    table, require = loans(2000), "no dependent-rows"
    counted = audit_large(table, require=require, **BINARY)
    sampled = audit_large(table, lines=500, require=require, **NUMBERS)
    assert "DuckDB counted them all" in scope(counted.result)
    assert "DuckDB drew a random sample from the 2,000 rows" in scope(sampled.result)
    for report in (counted, sampled):
        assert report.verdict == "inconclusive"
        assert "undeclared groups can hide" in report.requirements[0].explanation


@slow
def test_undeclared_repeats_are_not_counted_away():
    rng = np.random.default_rng(0)
    customer = rng.permutation(np.arange(600).repeat(10))
    table = loans(6000)[["p"]].round(1).assign(customer=[f"c{number}" for number in customer])
    table["y"] = rng.random(6000) < expit(4 * table.p + rng.normal(-2, 3, 600)[customer])
    plain, counted = reportgen.audit(table, **BINARY), audit_large(table, **BINARY)
    assert counted.data.cluster == plain.data.cluster == "customer"
    assert counted.data.sampling.units == 600


@slow
def test_a_few_large_clusters_all_stay_in_the_sample():
    table = loans(6000).assign(site=np.arange(6000) % 20)
    report = audit_large(table, lines=500, cluster="site", **NUMBERS)
    assert (report.data.reduction.method, report.data.sampling.units) == ("rows", 20)


@slow
def test_a_long_table_keeps_each_cases_rows_together():
    wide = loans(3000).assign(case=range(3000), old=lambda table: table.p**2)
    long = wide.melt(["case", "y"], ["p", "old"], var_name="system", value_name="score")
    report = audit_large(long, truth="y", score="score", model_column="system", id="case", **QUICK)
    assert (len(report.models), report.data.dropped, 2 * report.rows) == (2, {}, report.data.reduction.drawn)


@slow
def test_a_recipe_learns_from_a_sample_without_weights_and_overlap_is_not_ruled_out():
    from sklearn.linear_model import LogisticRegression

    train, test = (on_duckdb(loans(3000, seed, shift=-4)[["y", "p"]]) for seed in (0, 1))
    with limits():
        report = reportgen.audit(
            train, test=test, truth="y", estimator=LogisticRegression(), refits=2, **QUICK
        )
    assert report.data.training_rows == pytest.approx(1000, abs=120) and not report.data.weight
    assert {check.code: check.status for check in report.checks}["train-test-overlap"] == "skipped"


def test_what_needs_every_row_gets_them_or_says_why_not():
    table = loans(3000).assign(case=range(3000))
    with limits():
        listed = reportgen.mistakes(on_duckdb(table), truth="y", score="p", id="case")
    assert listed.case.tolist() == reportgen.mistakes(table, truth="y", score="p", id="case").case.tolist()
    with limits(files=2000):
        with pytest.raises(InputError, match="The list of mistakes needs them all"):
            reportgen.mistakes(on_duckdb(table), truth="y", score="p")
        with pytest.raises(InputError, match="Arrays are paired with them by position"):
            reportgen.audit(on_duckdb(table), truth="y", score=table.p.to_numpy())


@slow
def test_a_large_reference_takes_only_the_conditions_that_leave_it_rows():
    table = loans(6000)
    today, before = table[table.day >= "2024-02-15"], table[table.day < "2024-02-15"]
    options = BINARY | {"where": ["region=north", "day>=2024-02-15"]}
    plain = reportgen.audit(today, reference=before, **options)
    counted = audit_large(today, reference=on_duckdb(before), **options)
    ours, theirs = ([one.before for one in each.since_reference.changes] for each in (counted, plain))
    assert ours and ours == pytest.approx(theirs, abs=5e-5)


@slow
def test_each_audits_the_periods_of_a_large_table_once(tmp_path):
    table = loans(9000).assign(day=lambda table: table.day.dt.floor("D"))
    table["version"] = np.where(table.day < "2024-03-10", "v1", "v2")
    options = BINARY | {"time": "day", "each": "month", "model_version": "version"}
    plain = reportgen.audit(table, history=tmp_path / "plain", **options)
    for _ in range(2):
        counted = audit_large(table, history=tmp_path / "large", **options)
    assert len(list((tmp_path / "large").rglob("*.json"))) == len(list((tmp_path / "plain").rglob("*.json")))
    assert (counted.data.reduction.rows, counted.review.model_version) == (plain.rows, "v1 + v2")
    assert values_of(counted) == pytest.approx(values_of(plain), abs=5e-5)


@slow
def test_a_weighted_sample_is_compared_with_an_earlier_plain_run(tmp_path):
    earlier = reportgen.audit(loans(900), history=tmp_path, by="region", **NUMBERS)
    today = audit_large(loans(9000, seed=1), lines=500, history=tmp_path, by="region", **NUMBERS)
    assert today.data.reduction.is_weighted and today.since_last_run
    assert today.result.differences_from(earlier.result) == []


@slow
def test_a_slice_that_is_large_only_in_the_table_still_counts():
    table = loans(20_000)
    table.loc[table.region == "south", "amount"] += 2
    rules = [f"mae<={bound} in every slice of at least 500 rows" for bound in (1.5, 3)]
    plain = reportgen.audit(table, by="region", require=rules, **NUMBERS)
    sampled = audit_large(table, lines=500, by="region", require=rules, **NUMBERS)
    assert [one.verdict for one in plain.requirements] == ["fail", "pass"]
    assert sampled.requirements[0].verdict == "inconclusive"


@slow
@pytest.mark.parametrize(("cluster", "status"), [(None, "undecided"), ("shop", "fired")])
def test_a_sample_with_gaps_cannot_show_that_a_forecast_beats_the_last_value(cluster, status):
    rng = np.random.default_rng(0)
    level = rng.normal(0, 10, (1500, 1)) + rng.normal(0, 0.1, (1500, 4)).cumsum(axis=1)
    table = loans(6000).assign(amount=level.ravel(), shop=np.arange(6000) // 4, week=np.arange(6000) % 4)
    table["guess"] = table.amount + rng.normal(size=6000)
    report = audit_large(table, lines=500, time="week", cluster=cluster or "none", **NUMBERS)
    assert {check.code: check.status for check in report.checks}["no-better-than-baseline"] == status
