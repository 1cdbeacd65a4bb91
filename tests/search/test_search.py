import numpy as np
import pandas as pd
import pytest

import reportgen
from benchmarks.groups import searched
from reportgen.findings.slices.found import found_by_search
from reportgen.result.scores import Slice
from reportgen.result.search import FoundSlice
from tests.render.made_up import small
from tests.support.audits import audit, calibrated, check, severities

KINDS = ["labels, 10% wrong", "probabilities", "numbers, long tail"]


@pytest.mark.slow
def test_noise_seldom_gives_a_slice():
    kinds = [*KINDS, "clustered labels"]
    reports = [
        searched(np.random.default_rng(seed), kind, 1, 1000)["reports"]
        for seed in range(10)
        for kind in kinds
    ]
    assert sum(reports) <= 4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_planted_cell_comes_first_with_an_honest_figure(kind):
    runs = pd.DataFrame([searched(np.random.default_rng(seed), kind, 3) for seed in range(12)])
    assert runs["first"].sum() >= 9 and runs["covers"].astype(float).sum() >= 10
    assert runs["corrected"].mean() == pytest.approx(1, abs=0.12)
    assert (runs["corrected"].dropna() <= runs["apparent"].dropna()).all()


def table(rows=6000):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(list("xyz"), rows) for name in "abcd"})
    frame["income"] = np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(10, 1, rows).round())
    bad = (frame[["a", "b", "c"]] == "x").all(axis=1) | (frame["income"].isna() & (frame["d"] == "z"))
    truth = rng.integers(2, size=rows)
    return frame.assign(y=truth, said=truth ^ (rng.random(rows) < np.where(bad, 0.5, 0.05)))


def test_three_conditions_and_gaps_make_distinct_slices():
    frame = table()
    found = {
        frozenset((c.column, c.value) for c in one.conditions): one
        for one in audit(frame, "y", pred="said", search="all").found_slices
    }
    triple, gaps = frozenset((name, "x") for name in "abc"), frozenset({("income", "(missing)"), ("d", "z")})
    assert set(found) == {triple, gaps}
    inside = frame.query("a == b == c == 'x'")
    assert (found[triple].n, found[triple].apparent) == (
        len(inside),
        pytest.approx((inside.y == inside.said).mean()),
    )


def test_ids_free_text_and_give_aways_are_never_used():
    frame = table().sort_values(["a", "b", "c"])
    others = {
        "customer_id": np.arange(6000) // 2,
        "line": np.arange(6000),
        "code": [f"k{n}" for n in range(6000)],
        "remark": frame["a"] + " was seen by the desk on that day again",
        "correct": frame["y"] == frame["said"],
        "outcome": frame["y"].map({0: "no", 1: "yes"}),
    }
    result = audit(frame.assign(**others), "y", pred="said", search="all", cluster="none")
    assert set(result.search.left_out) == set(others)
    with pytest.raises(reportgen.InputError, match="the truth"):
        audit(frame, "y", pred="said", search="a,y")


def test_a_region_that_the_model_knows_to_be_hard_is_a_note():
    truth, score = calibrated(8000)
    result = audit(
        truth=truth, score=score, search={"x": score + np.random.default_rng(1).normal(0, 0.05, 8000)}
    )
    assert result.found_slices and severities(result) == {"weak-slice": "note"}


@pytest.mark.parametrize(("rows", "status"), [(400, "undecided"), (20_000, "passed")])
def test_finding_nothing_passes_only_with_enough_rows(rows, status):
    truth, score = calibrated(rows)
    result = audit(truth=truth, score=score, search={"x": np.random.default_rng(1).normal(size=rows)})
    assert check(result, "weak-slice").status == status


def test_counted_rows_give_the_same_slices():
    frame = table(3000).drop(columns="income")
    counted = frame.value_counts().mul(1000).reset_index()
    first = audit(counted, "y", pred="said", count="count", search="all").found_slices[0]
    assert {(c.column, c.value) for c in first.conditions} >= {("a", "x"), ("b", "x")}


@pytest.mark.parametrize(
    ("features", "advice"),
    [
        (["a", "b"], "The model already reads “a” and “b”."),
        (["a"], "Add “b” to the model's inputs"),
        ([], "See whether the model reads “a” and “b”."),
    ],
)
def test_the_advice_on_a_weak_slice_knows_the_models_inputs(features, advice):
    result = small()
    model = result.models[0].model_copy(update={"features": features})
    conditions = [Slice(column=column, value="x") for column in "ab"]
    figures = {"value": 0.3, "apparent": 0.3, "outside": 0.1, "expected": 0.1}
    found = FoundSlice(conditions=conditions, n=90, metric="brier", is_unexpected=True, **figures)
    assert found_by_search([found], result.model_copy(update={"models": [model]})).advice.startswith(advice)
