"""The importance of inputs, against formulas and scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import reportgen
from tests.importance.support import line, measured, of, rows_for_line


@pytest.fixture(scope="module")
def loans():
    """A pipeline on words and numbers, with a copy of its strongest input, and a rival without the copies."""
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(2400, 3)), columns=["debt", "age", "noise"])
    table["job"], table["sex"] = rng.choice(["none", "part", "full"], 2400), rng.choice(["f", "m"], 2400)
    table["debt in cents"] = 100 * table["debt"] + rng.normal(size=2400)
    risk = 2 * table["debt"] + 0.8 * table["age"] + 2.5 * (table["job"] == "none") + (table["sex"] == "m")
    truth = (risk + rng.logistic(size=2400) > 1).astype(int)

    def fitted(inputs):
        words = [name for name in ("job", "sex") if name in inputs]
        columns = make_column_transformer((OneHotEncoder(), words), remainder="passthrough")
        return make_pipeline(columns, LogisticRegression(max_iter=500)).fit(inputs[:1200], truth[:1200])

    models = {"full": fitted(table), "blind": fitted(table[["debt", "age", "job"]])}
    test = table[1200:].assign(bad=truth[1200:])
    options = {"protected": "sex", "favourable": "unflagged", "resamples": 300}
    return reportgen.audit(test, "bad", model=models, **options), models, test


def test_it_agrees_with_scikit_learn_through_a_pipeline(loans):
    report, models, test = loans
    inputs = test[["debt", "age", "job"]]
    theirs = permutation_importance(
        models["blind"], inputs, test["bad"], scoring="roc_auc", n_repeats=15, random_state=0
    )
    # Both are means of random shuffles, ours of five.
    errors = theirs.importances_std * np.sqrt(1 / 5 + 1 / 15)
    for name, value, error in zip(inputs, theirs.importances_mean, errors, strict=True):
        assert of(report, name, "blind").value == pytest.approx(value, abs=3 * error)


def test_copies_come_first_together_and_page_one_names_them(loans):
    report = loans[0]
    assert report.importance[0].features == ["debt", "debt in cents"]
    assert "“full” relies most on “debt” (with “debt in cents”), “job” and “age”." in " ".join(
        str(report).split()
    )


def test_the_json_has_the_promised_shape_with_the_largest_first(loans, tmp_path):
    loans[0].save(tmp_path / "audit.json")
    stored = json.loads((tmp_path / "audit.json").read_text(encoding="utf-8"))["importance"]
    assert all({"model", "features", "metric", "value", "low", "high"} <= one.keys() for one in stored)
    values = [one["value"] for one in stored if one["model"] == "full"]
    assert len(values) == 5 and values == sorted(values, reverse=True)


def test_the_report_says_what_could_go_and_who_reads_the_protected_column(loans, tmp_path):
    loans[0].save(tmp_path / "audit.html")
    page = " ".join((tmp_path / "audit.html").read_text(encoding="utf-8").split())
    assert "Dropping “noise” has no proven cost" in page
    assert "“full” reads the protected column “sex”. Without “sex”, its score is worse by 0.0" in page
    assert "“blind” does not read the protected column “sex”" in page
    assert "describes the model, not causes" in page


def test_an_input_that_gives_a_protected_column_away_is_named_with_its_loss(tmp_path):
    rng = np.random.default_rng(0)
    age = np.sort(rng.integers(18, 80, 400))  # so the table is sorted by group
    table = pd.DataFrame({"age": age, "related": age + rng.normal(0, 10, 400), "constant": 1.0})
    table = table.assign(coin=rng.choice(["p", "q"], 400), ticket=[f"t{n}" for n in range(400)])
    table["title"] = np.where(age < 40, rng.choice(["a", "c"], 400), rng.choice(["b", "d"], 400))
    options = {"features": list(table), "protected": "band", "favourable": "flagged", "resamples": 100}
    table = table.assign(band=np.where(age < 40, "young", "old"), y=rng.random(400) < age / 100)
    report = reportgen.audit(table, "y", model={"m": lambda rows: rows["age"] / 100}, **options)
    assert report.reliance[0].protected[0].stand_ins == ["age", "title"]
    report.save(tmp_path / "audit.html")
    page = " ".join((tmp_path / "audit.html").read_text(encoding="utf-8").split())
    assert "can be told from “age” and “title”. Without “age”, its score is worse by 0." in page
    assert "does not read" not in page


def test_rivals_share_the_axes_of_each_effect(loans):
    job = next(effect for effect in loans[0].effects if effect.feature == "job")
    assert [curve.model for curve in job.curves] == ["full", "blind"] and job.categories[-1] == "none"
    assert {"importance", "effect", "effect_2", "effect_3"} <= set(loans[0].figures)


def test_the_interval_counts_each_row_as_giver_and_as_receiver():
    """For y = x without noise, the loss is the mean of |xᵢ − xⱼ|, Gini's mean difference, whose variance is
    known. An interval from the receiving rows alone would be about 0.77 times as long."""
    x = np.random.default_rng(0).normal(size=1000)
    loss = measured(pd.DataFrame({"x": x, "y": x}), model=lambda table: table["x"], metric="mae").importance[
        0
    ]
    of_one_role, of_the_pair = 1 / 3 + (2 * np.sqrt(3) - 4) / np.pi, 2 - 4 / np.pi
    variance = 4 * of_one_role + (of_the_pair - 2 * of_one_role) / 5
    assert loss.low < 2 / np.sqrt(np.pi) < loss.high
    assert loss.high - loss.low == pytest.approx(2 * 1.96 * np.sqrt(variance / 1000), rel=0.13)


def width(loss):
    return loss.high - loss.low


@pytest.mark.parametrize("option", ["cluster", "time"])
def test_rows_that_go_together_widen_the_interval(option):
    table = rows_for_line(40).loc[np.arange(40).repeat(25)].assign(unit=np.arange(1000))
    alone = of(measured(table.drop(columns="unit"), model=line, cluster="none"), "a")
    table["unit"] //= 25 if option == "cluster" else 1
    together = of(measured(table, model=line, **{option: "unit"}), "a")
    assert width(together) > 3 * width(alone)


def test_weights_decide_both_who_is_scored_and_who_gives_the_input():
    """With x = 1 for a tenth of the weight, two random rows differ in 2 × 0.1 × 0.9 of the pairs."""
    x = np.arange(2000) % 2
    table = pd.DataFrame({"x": x, "y": x + 0.5, "w": np.where(x, 1, 9)})
    options = {"weight": "w", "metric": "mae", "task": "regression"}
    (loss,) = measured(table, model=lambda rows: rows["x"] + 0.5, **options).importance
    assert loss.value == pytest.approx(0.18, abs=0.01)


def test_large_counts_are_sampled_as_single_rows():
    table = pd.DataFrame({"x": [0, 1], "y": [0.5, 1.5], "n": [9_000_000, 1_000_000]})
    part = measured(table, model=lambda rows: rows["x"] + 0.5, count="n", metric="mae", task="regression")
    assert part.importance[0].low < 0.18 < part.importance[0].high and width(part.importance[0]) < 0.02
    assert "a random 20,000 of the 10,000,000 rows" in part.reliance[0].left_out[0]


def test_a_users_metric_gets_about_the_interval_of_the_same_built_in_one():
    def my_error(truth, pred):
        return np.abs(truth - pred).mean()

    table = rows_for_line(400)
    ours = of(measured(table, model=line, metric="mae"), "a")
    theirs = of(
        measured(table, model=line, metric=reportgen.Metric(my_error, better="lower", needs="numbers")), "a"
    )
    assert theirs.metric == "my_error" and theirs.value == pytest.approx(ours.value)
    assert 0.6 < width(theirs) / width(ours) < 1.8


def test_a_headline_without_a_better_side_gives_way():
    assert measured(rows_for_line(100), model=line, metric="mean_error").importance[0].metric == "rmse"


def test_an_input_that_is_never_used_loses_exactly_nothing():
    unused = of(measured(rows_for_line(100), model=line), "unused")
    assert (unused.value, unused.low, unused.high, unused.matters) == (0, 0, 0, False)


def test_a_label_and_its_code_are_copies_and_related_inputs_are_not():
    table = rows_for_line(300)
    code = np.arange(300) % 4
    table = table.assign(code=code, label=np.array(list("wzxy"))[code], related=table["a"] + table["b"])
    table["with gaps"] = (-np.exp(table["b"])).mask(np.arange(300) % 5 == 0)
    groups = sorted(one.features for one in measured(table, model=line).importance)
    assert groups == [["a"], ["b", "with gaps"], ["code", "label"], ["related"], ["unused"]]


@pytest.mark.parametrize("holdout", [0.25, 0])
def test_refits_show_which_inputs_lead_steadily(holdout):
    table = rows_for_line(240)
    table = table.assign(other=np.random.default_rng(5).normal(size=240), y=table["y"] - table["b"])
    part = measured(table, estimator=LinearRegression(), refits=20, holdout=holdout)
    shares = {one.features[0]: one.leads_in for one in part.importance}
    assert (part.reliance[0].refits, part.reliance[0].leaders, shares.pop("a")) == (10, 2, 1)
    assert 0 < sum(shares.values()) <= 1


def test_without_a_holdout_a_recipe_gets_no_credit_for_rows_that_it_remembers():
    from sklearn.tree import DecisionTreeRegressor

    table = rows_for_line(200).assign(y=np.random.default_rng(3).normal(size=200))
    part = measured(table, estimator=DecisionTreeRegressor(), refits=2, holdout=0)
    assert len(part.importance) == 3 and not any(one.matters for one in part.importance)
