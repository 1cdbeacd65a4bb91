"""People's marks of a few items correct a judge, and only the corrected score is judged."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from tests.checked.planted_faults import marks, only_failures_were_checked


def audit(data=None, **options):
    return reportgen.audit(data, **{"resamples": 100, "quiet": True} | options)


def table_of(seed=0, **sizes):
    return pd.DataFrame(dict(zip(("judge", "people"), marks(seed, **sizes), strict=True)))


def checked(table, **options):
    return audit(table, item_score="judge", checked="people", **options)


# From ppi-python 0.2.3: ppi_mean_pointestimate(Y, Yhat, Yhat_unlabeled), and ppi_mean_ci(..., alpha=0.05).
@pytest.mark.parametrize(
    ("checks", "value", "low", "high"),
    [
        (50, 0.526034, 0.423592, 0.628475),
        (150, 0.552494, 0.490986, 0.614002),
        (500, 0.579877, 0.545311, 0.614442),
    ],
)
def test_it_agrees_with_ppi_python(checks, value, low, high):
    (score,) = checked(table_of(checks=checks)).estimates
    assert score.value == pytest.approx(value, abs=2e-5)
    assert score.ends == pytest.approx((low, high), abs=1 / checks)  # ours allows for few checks


def test_a_lenient_judge_earns_no_pass_in_all_or_in_a_slice():
    table = table_of(checks=500).assign(topic=["sums", "prose"] * 1000)
    rules = {"require": ["mean_score >= 0.65", "mean_score >= 0.65 in every slice"], "by": "topic"}
    assert audit(table, item_score="judge", **rules).verdict == "pass"
    report = checked(table, **rules)
    assert [requirement.verdict for requirement in report.requirements] == ["fail", "fail"]
    (judge,) = report.judges
    assert judge.uncorrected.value == pytest.approx(table.judge.mean())
    assert judge.people_alone.value == pytest.approx(table.people.mean())
    assert 0 < judge.bias.low < 0.11 < judge.bias.high


def test_a_judge_that_favours_one_system_names_no_winner():
    flattered = table_of()
    fair = flattered.assign(judge=marks(checks=2000)[1])
    long = pd.concat([flattered.assign(model="ours"), fair.assign(model="theirs")], ignore_index=True)
    options = {"model_column": "model", "review": "ours"}
    assert audit(long, item_score="judge", **options).comparisons[0].outcome == "better"
    report = checked(long, **options)
    assert report.comparisons[0].outcome == "indistinguishable"
    assert not (report.items.apart or report.items.teamwork or report.error_overlap)


def test_the_checks_that_it_asks_for_give_the_margin_that_it_promises():
    (judge,) = checked(table_of()).judges
    (score,) = checked(table_of(checks=150 + judge.more_checks)).estimates
    assert (score.high - score.low) / 2 == pytest.approx(judge.margin_with_more, rel=0.1)
    assert checked(table_of(checks=1500)).judges[0].more_checks is None


def test_checks_that_are_not_random_let_nothing_pass():
    report = only_failures_were_checked()
    assert report.estimates[0].high < 0.5 and report.verdict == "inconclusive"


def test_a_judge_that_was_right_on_every_check_may_still_err():
    table = table_of(checks=50).assign(judge=marks(checks=2000)[1])
    (judge,) = checked(table).judges
    assert judge.bias.low < -0.03 and judge.bias.high > 0.03


def test_weights_are_counts_and_counts_are_rows():
    table = table_of(items=400)
    cells = table.groupby(["judge", "people"], dropna=False).size().reset_index(name="n")
    (of_rows,), (of_counts,) = checked(table).estimates, checked(cells, count="n").estimates
    assert of_counts.ends == pytest.approx(of_rows.ends)
    (many,) = checked(cells.assign(n=cells.n * 100_000), count="n").estimates
    assert many.value == pytest.approx(of_rows.value) and many.high - many.low < 0.001
    weight = np.arange(400) % 3 + 1
    repeated = table.loc[table.index.repeat(weight)].reset_index(drop=True)
    weighted = checked(table, weight=weight)
    assert weighted.estimates[0].value == pytest.approx(checked(repeated, cluster="none").estimates[0].value)


def test_checks_of_a_few_clusters_are_unreliable():
    (score,) = checked(table_of(), cluster=np.arange(2000) // 50).estimates
    assert "too few independent groups" in score.unreliable


def test_a_slice_with_few_checks_has_no_figure():
    table = table_of().assign(topic=np.where(np.arange(2000) < 145, "seen", "unseen"))
    unseen = next(e for e in checked(table, by="topic").estimates if e.slice and e.slice.value == "unseen")
    assert unseen.value is None and "fewer than ten" in unseen.reason


def test_the_score_is_on_peoples_scale():
    table = table_of(checks=500)
    report = checked(table.assign(judge=1 + 4 * table.judge))
    assert report.estimates[0].value == pytest.approx(checked(table).estimates[0].value)
    assert report.judges[0].bias is None


def test_an_unchecked_run_is_not_compared_with_a_corrected_one(tmp_path):
    audit(table_of(), item_score="judge", history=tmp_path)
    assert "checks" in checked(table_of(1), history=tmp_path).since_last_run.incomparable
    assert checked(table_of(2), history=tmp_path).since_last_run.changes[0].now < 0.68


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"item_score": "judge", "checked": "few"}, "for 9 of the items"),
        ({"item_score": "judge", "checked": "none"}, "for 0 of the items"),
        ({"item_score": ["judge", "other"], "checked": "people"}, "needs its own checks"),
        ({"measure": "judge", "checked": "people"}, "Name the judge's marks"),
        ({"item_score": "judge", "checked": "judge"}, "one role"),
        ({"item_score": "judge", "checked": "people", "metric": "pass@1"}, "no checks correct"),
    ],
)
def test_checks_that_cannot_correct_are_refused(options, message):
    table = table_of(items=200).assign(few=marks(items=200, checks=9)[1], none=np.nan, other=1.0)
    with pytest.raises(InputError, match=message):
        audit(table, **options)
