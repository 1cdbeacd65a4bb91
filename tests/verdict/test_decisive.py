"""A requirement asks for no more evidence than it needs, and says what would settle it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

import reportgen
from reportgen.findings.common.settling import to_settle
from reportgen.render.sections import comparison
from reportgen.result.base import Interval
from reportgen.stats.intervals.power import Doubt


def audit(*arguments, **options):
    return reportgen.audit(*arguments, resamples=400, jobs=1, **options).result


def risks(rows, seed=0):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-1, 1.2, rows))
    return pd.DataFrame({"y": rng.random(rows) < risk, "p": risk, "site": rng.integers(60, size=rows)})


def answers(wrong):
    """Return 400 rows, and for each model answers that are wrong in its range of rows."""
    truth = np.arange(400) % 2
    return truth, {name: truth ^ np.isin(np.arange(400), rows) for name, rows in wrong.items()}


OTHERS = {f"other{place}": range(100, 300 + place) for place in range(4)}


def test_a_named_rival_is_judged_as_if_it_were_the_only_one():
    truth, models = answers({"new": range(20), "old": range(20, 58), **OTHERS})  # McNemar's p is 0.018
    options = {"truth": truth, "metric": ["accuracy", "recall"]}
    pair = audit(pred={name: models[name] for name in ("new", "old")}, require="accuracy > old", **options)
    named, unnamed = (audit(pred=models, require=rule, **options) for rule in ("accuracy > old", []))
    assert named.requirements == pair.requirements and named.verdict == "pass"
    assert [ranked.model for ranked in named.ranking if ranked.could_be_best] == ["new"]
    assert [ranked.model for ranked in unnamed.ranking if ranked.could_be_best] == ["new", "old"]
    assert [(c.against, c.metric) for c in named.comparisons if c.family != 5] == [("old", "accuracy")]


def test_naming_many_rivals_does_not_rule_the_model_out_more_easily():
    truth, models = answers({"new": range(20, 58), "old": range(20), **OTHERS})
    rules = [f"accuracy > {name}" for name in models if name != "new"]
    for named, could_be_best in ((rules[:1], False), (rules, True)):
        result = audit(truth=truth, pred=models, metric="accuracy", require=named)
        assert result.requirements[0].verdict == "fail"
        assert result.ranking[1].could_be_best is could_be_best


def test_folds_widen_one_models_interval_everywhere_alike():
    table = risks(600).assign(fold=np.arange(600) % 5, rival=lambda rows: rows["p"].round(1))
    options = {"score": ["p", "rival"], "metric": "brier"}
    plain, folded = (
        audit(table.drop(columns="fold"), "y", **options),
        audit(table, "y", fold="fold", **options),
    )
    for ranked in folded.ranking:
        before, after = (result.estimate("brier", ranked.model) for result in (plain, folded))
        assert after.value == before.value and after.ends == ranked.ends
        assert 1.249 < (after.high - after.low) / (before.high - before.low) < 2.5


def test_a_fit_that_fails_in_one_fold_shows_in_the_interval():
    rng = np.random.default_rng(0)
    fold, truth = np.arange(5000) % 5, rng.integers(2, size=5000)
    pred = truth ^ (rng.random(5000) < np.where(fold == 0, 0.5, 0.1))
    found = audit(truth=truth, pred=pred, fold=fold, metric="accuracy").estimate("accuracy")
    by_fold = pd.Series(truth == pred).groupby(fold).mean()
    assert found.value - found.low == pytest.approx(1.96 * by_fold.std() * (1 / 5 + 1 / 4) ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("matters", "z_of_power"), [(lambda x: x > 1, norm.ppf(0.8)), (lambda x: abs(x) > 1, norm.ppf(0.9))]
)
def test_the_rows_are_those_of_the_textbook_power_calculation(matters, z_of_power):
    result = audit(risks(100), "y", score="p")
    doubt = Doubt(Interval(value=0.5, low=0.5 - 1.96, high=0.5 + 1.96), matters, sound=0)
    assert to_settle([doubt], result).rows == pytest.approx(100 * (1.96 + z_of_power) ** 2, rel=0.06)


def check_of(result, code):
    return next(check for check in result.checks if check.code == code)


def test_the_rows_that_calibration_asks_for_mostly_settle_it():
    def calibration(rows, seed):
        return check_of(audit(risks(rows, seed)[["y", "p"]], "y", score="p", metric="brier"), "miscalibrated")

    asked = calibration(500, seed=0).rows_to_settle
    passes = [
        np.mean([calibration(rows, seed).status == "passed" for seed in range(1, 11)])
        for rows in (asked // 3, asked)
    ]
    assert passes[0] <= 0.3 and passes[1] >= 0.6


def test_every_undecided_check_says_what_it_needs():
    table = risks(150).assign(day=np.arange(150), sex=np.resize(["f", "m"], 150))
    table["region"] = np.r_[["rare"] * 3, np.resize(["north", "south"], 147)]
    result = audit(table, "y", score="p", by="region", time="day", protected="sex", favourable="unflagged")
    undecided = [check for check in result.checks if check.status == "undecided"]
    assert len(undecided) >= 4
    assert all((check.rows_to_settle or 0) > 150 or check.lacking for check in undecided)
    assert "Merge the less common values of “region”" in check_of(result, "weak-slice").lacking


def test_a_requirement_gives_the_rows_that_its_check_needs(tmp_path):
    report = reportgen.audit(
        risks(300)[["y", "p"]], "y", score="p", require="no miscalibrated", resamples=400
    )
    (requirement,) = report.result.requirements
    assert requirement.verdict == "inconclusive"
    assert requirement.rows_to_settle == check_of(report.result, "miscalibrated").rows_to_settle > 2000
    report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"Audit about {requirement.rows_to_settle:,} rows" in page


def test_a_loss_that_does_not_rule_the_model_out_is_explained():
    truth, models = answers({"new": range(20, 58), "old": range(20), **OTHERS})
    rules = [f"accuracy > {name}" for name in models if name != "new"]
    result = audit(truth=truth, pred=models, metric="accuracy", require=rules)
    assert "It does worse than “old”, but that is not clear enough" in comparison.conclusion(result)
