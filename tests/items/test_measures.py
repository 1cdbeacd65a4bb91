"""Several marks of one system are metrics of their own, and wins, ties and losses are marks."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError

CASES = Path(__file__).parents[1] / "cases"
MEASURES = ["faithfulness", "context_recall", "answer_relevancy"]


def audit(data=None, **options):
    return reportgen.audit(data, **{"resamples": 100, "quiet": True} | options)


@pytest.fixture(scope="module")
def table():
    return pd.read_csv(CASES / "several_measures.csv")


def scores(report, model=None):
    return {
        e.metric: e.value for e in report.estimates if not e.slice and e.model == (model or report.reviewed)
    }


def test_measures_are_metrics_of_one_system_and_no_rivals():
    rules = ["faithfulness >= 0.6", "Context recall >= 0.5"]
    report = audit(CASES / "several_measures.csv", measure=MEASURES, require=rules)
    assert scores(report) == pytest.approx(dict(zip(MEASURES, (0.431, 0.681, 0.790), strict=True)), abs=5e-4)
    assert [requirement.verdict for requirement in report.requirements] == ["fail", "pass"]
    assert len(report.models) == 1 and not report.ranking and "in its place" not in str(report)


def test_no_interval_of_seven_items_leaves_the_scale():
    columns = ["grounded", "recall", "relevant", "precise"]
    rivals, measures = (
        audit(CASES / "seven_items.csv", **{role: columns}) for role in ("item_score", "measure")
    )
    for interval in (rivals.leader, *rivals.estimates, *measures.estimates):
        assert 0 <= interval.low <= interval.value <= interval.high <= 1
    assert scores(measures) == pytest.approx(dict(pd.read_csv(CASES / "seven_items.csv")[columns].mean()))


def test_systems_are_compared_on_each_measure_in_its_own_direction(table):
    new = pd.DataFrame(
        {"query": range(80), "nDCG@10": table.answer_relevancy, "seconds": np.linspace(1, 3, 80)}
    )
    old = new.assign(**{"nDCG@10": new["nDCG@10"] ** 2, "seconds": new.seconds * 2})
    long = pd.concat([new.assign(run="new"), old.assign(run="old")[::-1]], ignore_index=True)
    options = {"model_column": "run", "id": "query", "review": "new"}
    rules = ["ndcg@10 > old", "seconds < old"]
    report = audit(long, measure=["nDCG@10", "seconds=lower"], require=rules, **options)
    assert report.verdict == "pass" and [c.outcome for c in report.comparisons] == ["better", "better"]
    assert scores(report, "old")["seconds"] == pytest.approx(4)


def test_a_measure_may_lead_and_stand_beside_an_item_score(table):
    marked = table.assign(passed=table.faithfulness > 0.5, half=["a", "b"] * 40)
    options = {"item_score": "passed", "measure": "recall=context_recall"}
    expected = {"mean_score": marked.passed.mean(), "recall": table.context_recall.mean()}
    assert scores(audit(marked, **options)) == pytest.approx(expected)
    report = audit(marked, metric="recall", require="mean_score > 0.1", by="half", **options)
    assert report.metrics[0].name == "recall" and scores(report) == pytest.approx(expected)
    assert report.slice_gaps[0].inside == pytest.approx(table.context_recall[::2].mean())


def test_measures_may_be_arrays_or_a_frame(table):
    expected = pytest.approx(dict(table[MEASURES].mean()))
    assert scores(audit(measure={name: table[name].to_numpy() for name in MEASURES})) == expected
    assert scores(audit(measure=table[MEASURES])) == expected


def test_a_history_follows_each_measure(table, tmp_path):
    audit(table, measure=MEASURES, history=tmp_path)
    worse = table.assign(answer_relevancy=table.answer_relevancy / 2)
    report = audit(worse, measure=MEASURES, history=tmp_path, require="answer_relevancy >= previous - 0.1")
    assert report.verdict == "fail"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "faithfulness", "require": "mean_score > 0.5"}, "The measures are faithfulness"),
        ({"measure": "faithfulness", "require": "faithfullness > 0.5"}, "Did you mean 'faithfulness'"),
        ({"measure": "faithfulness", "require": "faithfulness > 60"}, "out of range"),
        ({"measure": ["faithfulness", "faithfulness"]}, "already called"),
        ({"measure": "psi=faithfulness"}, "already called"),
        ({"measure": "faithfulness", "item_score": MEASURES[1:]}, "a mark of one system"),
        ({"measure": "faithfulness", "truth": "context_recall"}, "does not apply"),
        ({"measure": "question"}, "question"),
    ],
)
def test_measures_that_cannot_be_judged_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        audit(table, **options)


@pytest.mark.parametrize(
    ("wins", "ties", "losses", "outcome", "words"),
    [
        (50, 20, 20, "better", "clearly wins more often"),
        (20, 0, 50, "worse", "clearly loses more often"),
        (0, 40, 0, "indistinguishable", "do not show whether it wins"),
    ],
)
def test_wins_ties_and_losses_are_set_against_a_half(wins, ties, losses, outcome, words):
    report = audit(item_score=["Win"] * wins + ["tie "] * ties + ["LOSS"] * losses)
    (score,), (baseline,) = report.estimates, report.baselines
    assert score.value == pytest.approx((wins + ties / 2) / (wins + ties + losses))
    assert score.low < score.value < score.high
    assert (baseline.value, baseline.outcome) == (0.5, outcome) and words in str(report)
