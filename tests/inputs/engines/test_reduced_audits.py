"""What an audit of counts or of a sample says, refuses and leaves undecided."""

import numpy as np
import pytest
from scipy.special import expit, logit

import reportgen
from reportgen.errors import InputError
from reportgen.render.page_one.page import page_one
from reportgen.render.page_one.scope import scope
from reportgen.result.digits import percent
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


EXTREMES = {
    "errors": ({"guess": 3000.0}, {"metric": "rmse"}),
    "truths near zero": ({"amount": 1e-5}, {"metric": "mape"}),
    "weights": ({"guess": 15.0, "amount": 5.0, "w": 5000.0}, {"metric": "mae", "weight": "w"}),
}


def with_two_odd_rows(cells):
    table = loans(12_000)[["amount", "guess"]].clip(lower=1).assign(w=1.0)
    table.loc[[5000, 9000], list(cells)] = list(cells.values())
    return table


@slow
@pytest.mark.parametrize("kind", EXTREMES)
def test_a_sample_keeps_the_few_rows_that_carry_a_score(kind, on_engine):
    cells, options = EXTREMES[kind]
    table, metric = with_two_odd_rows(cells), options["metric"]
    plain = reportgen.audit(table, **NUMBERS, **options).score(metric)
    for seed in range(2):
        with limits(lines=500):
            sampled = reportgen.audit(on_engine(table), seed=seed, **NUMBERS, **options)
        assert sampled.rows < 2000 and sampled.score(metric).value == pytest.approx(plain.value, rel=0.1)


@slow
@pytest.mark.parametrize("cell", [-9999.0, np.inf])
def test_a_sample_hides_no_cell_that_stops_the_plain_audit(cell, on_engine):
    with limits(lines=500), pytest.raises(InputError, match="guess"):
        reportgen.audit(on_engine(with_two_odd_rows({"guess": cell})), **NUMBERS)


def test_extreme_rows_that_no_weights_can_keep_are_read_with_all_the_others():
    def own_error(truth, prediction):
        return np.abs(truth - prediction).mean()

    options = NUMBERS | {"metric": own_error, "resamples": 20, "lines": 500}
    assert audit_large(with_two_odd_rows({"w": 1.0}), **options).data.reduction.method == "rows"
    table = with_two_odd_rows({"guess": 3000.0})
    assert audit_large(table, **options).rows == len(table)
    with limits(files=5000), pytest.raises(InputError, match="A few extreme rows carry"):
        audit_large(table, **options)


@slow
@pytest.mark.parametrize("column", ["amount", "guess"])
def test_shares_of_rows_left_out_are_those_of_the_table(column):
    table = loans(12_000)
    table[column] = table[column].mask((table.region == "isles") & (table.index % 2 == 0))
    report, share = audit_large(table, lines=500, by="region", **NUMBERS), table[column].isna().mean()
    assert sum(report.data.dropped.values()) > 5 * share * report.data.rows_read
    found = report.pending.share if column == "amount" else report.data.unpredicted_share
    assert [found, *report.data.drop_shares.values()] == pytest.approx([share, share], rel=0.15)
    assert any(f"({percent(found)})" in finding.message for finding in report.findings)


@slow
def test_a_rare_class_has_its_share_of_the_table():
    table = loans(12_000, shift=-5)
    report = audit_large(table, lines=500, **BINARY)
    share = report.data.share_of(report.data.classes[1])
    assert share == pytest.approx(table.y.mean(), rel=0.15)
    (finding,) = (finding for finding in report.findings if finding.code == "class-imbalance")
    assert percent(share) in finding.message


@slow
def test_a_sample_that_is_too_small_does_not_ask_for_rows_that_the_table_has():
    table = loans(40_000).query("region != 'isles'")[["amount", "guess"]]
    sampled = audit_large(table, lines=500, metric="mae", **NUMBERS).score("mae")
    bound = f"mae <= {sampled.value + 0.7 * (sampled.high - sampled.value)}"
    report = audit_large(table, lines=500, require=bound, **NUMBERS)
    assert "The table has enough rows" in page_one(report.result).actions[-1]


@slow
def test_crowded_scores_get_a_longer_table_of_counts_before_they_are_sampled(monkeypatch):
    monkeypatch.setattr("reportgen.inputs.engines.counting.LINES_AIMED_AT", 100)
    table = loans(4000).assign(p=lambda table: 0.3 + table.p / 50)
    assert audit_large(table, **BINARY).data.reduction.method == "counts"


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
