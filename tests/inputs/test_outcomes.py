"""The task, the classes and the predictions that come out of columns."""

import numpy as np
import pandas as pd
import pytest

from tests.inputs.dropped import dropped

Y = np.array([0, 1, 1, 0, 1, 0])
P = np.array([0.1, 0.5, 0.9, 0.6, 0.3, 0.2])
PETS = pd.DataFrame(
    {"pet": ["dog", "cat", "eel", "dog"], "a": [0.7, 0.1, 0.2, 0.3], "b": [0.2, 0.8, 0.1, 0.5]}
)
PETS["c"] = 1 - PETS.a - PETS.b


def only(dataset):
    (predictions,) = dataset.rows.predictions.values()
    return predictions


@pytest.mark.parametrize(
    "pair",
    [(0, 1), (-1, 1), (False, True), ("no", "Yes"), ("FALSE", "TRUE"), ("0.0", "1"), ("N", "Y"), ("f", "t")],
)
def test_usual_pairs_need_no_positive(pair, read):
    model = only(read(truth=[pair[y] for y in Y], score=P))
    assert model.truth.tolist() == Y.tolist()
    assert model.pred.tolist() == [0, 1, 1, 1, 0, 0]  # a score on the threshold is positive


@pytest.mark.parametrize("column", ["cat", "p_cat", ".pred_cat", "P(cat)", "cat_prob"])
def test_a_score_named_after_a_class_makes_it_positive(column, read):
    assert read({"y": np.where(Y, "cat", "dog"), column: P}, "y", score=column).target.classes == (
        "dog",
        "cat",
    )


@pytest.mark.parametrize(("truth", "column"), [(np.where(Y, "cat", "dog"), "p"), (Y + 1, "p"), (Y, "p_0")])
def test_an_unclear_positive_class_is_asked_for(truth, column, read, refusal):
    table = {"y": truth, column: P}
    assert "--positive" in refusal(table, "y", score=column)
    assert only(read(table, "y", score=column, positive=str(truth[1]))).truth.tolist() == Y.tolist()


def test_a_score_for_no_does_not_turn_another_models_score_around(read, refusal):
    table = {"y": np.where(Y, "yes", "no"), "p_no": 1 - P, "p_yes": P, "risk": P}
    assert "--positive" in refusal(table, "y", score=["p_no", "risk"])
    assert read(table, "y", score=["p_yes", "risk"]).target.classes == ("no", "yes")


def test_forms_of_options_name_the_same_models(read):
    table = pd.DataFrame({"y": Y, "p1": P, "p0": P / 2, "a,b=c": P / 3, "label": (labels := 1 * (P > 0.3))})
    for score in (["new=p1", "old=p0"], {"new": "p1", "old": P / 2}, ({"new": table.p1}, "old = P0")):
        dataset = read(table, "y", score=score, pred="old=label", review="old")
        assert [model.name for model in dataset.models] == ["new", "old"]
        old = dataset.rows.predictions[dataset.reviewed]
        assert (old.score.tolist(), old.pred.tolist()) == ((P / 2).tolist(), labels.tolist())
    assert only(read(table, "y", score="a,b=c")).score.tolist() == (P / 3).tolist()
    assert list(read(truth=Y, score=[P, P / 2]).rows.predictions) == ["model 1", "model 2"]


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ([1, 0, 1, 0], ["1.0", "0", " 0", "1"]),
        (["Yes", "no", "yes", "No"], ["YES", "no", "no", "yes"]),
        ([True, False, True, False], [1, 0, 0, 1]),
        (["yes", "no", "yes", "no"], [True, False, False, True]),
    ],
)
def test_spellings_of_a_label_are_one_class(truth, pred, read):
    model = only(read(truth=truth, pred=pred))
    assert (model.truth.tolist(), model.pred.tolist()) == ([1, 0, 1, 0], [1, 0, 0, 1])


def test_a_label_that_lost_its_zeros_still_matches(read):
    dataset = read(truth=["01", "02", "10", "01"], pred=[1, 2, 10, 2])
    assert dataset.target.classes == ("01", "02", "10")
    assert only(dataset).pred.tolist() == [0, 1, 2, 1]


@pytest.mark.parametrize("form", ["{}", "p_{}", ".pred_{}", "P({})", "{} score"])
def test_probability_columns_are_matched_by_name(form, read):
    names = [form.format(pet) for pet in ("dog", "cat", "eel")]
    model = only(read(PETS.set_axis(["pet", *names], axis=1), "pet", score=",".join(names)))
    np.testing.assert_array_equal(model.score, PETS[["b", "a", "c"]])
    assert model.pred.tolist() == [1, 0, 2, 0]


def test_unmatched_probability_columns_need_classes(read, refusal):
    assert "--classes" in refusal(PETS, "pet", score="a,b,c")
    model = only(read(PETS, "pet", score="a,b,c", classes="dog,cat,eel"))
    np.testing.assert_array_equal(model.score, PETS[["b", "a", "c"]])
    named = PETS.set_axis(["pet", "dog", "cat", "eel"], axis=1)
    assert "same order" in refusal(named, "pet", score="dog,cat,eel", classes="cat,dog,eel")


def test_a_class_that_is_never_true_keeps_its_column(read):
    table = PETS.set_axis(["pet", "p_dog", "p_cat", "p_eel"], axis=1).query("pet != 'eel'")
    assert read(table, "pet", score="p_dog,p_cat,p_eel").target.classes == ("cat", "dog", "eel")


def test_probabilities_must_sum_to_one_but_for_rounding(read, refusal):
    thirds = np.full((3, 3), 0.33)
    assert only(read(truth=[0, 1, 2], score=thirds)).is_probability
    thirds[1, 1] = 0.2
    assert "sum to 0.86, not 1, in row 2" in refusal(truth=[0, 1, 2], score=thirds)


def test_scores_outside_zero_and_one_are_a_ranking(read):
    dataset = read(truth=Y, score=P * 10)
    model = only(dataset)
    assert "only a ranking" in dataset.models[0].skipped_metrics["brier"]
    assert (model.is_probability, model.pred, model.threshold) == (False, None, None)
    assert only(read(truth=Y, score=P * 10, threshold=6)).pred.tolist() == [0, 0, 1, 1, 0, 0]


def test_rows_are_left_out_for_all_models_alike(read):
    dataset = read(
        truth=[0, 1, None, 0, 1, "NA", 1, 0],
        score={"a": [0.1, np.nan, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]},
        pred={"b": ["0", "1", "1", "n/a", "1", "0", "0", "1"]},
        weight=[1, np.nan, 1, 1, 2, 1, 0, 3],
    )
    assert dropped(dataset) == {"a weight of zero": 1, "no truth": 2, "no prediction": 2}
    assert dataset.left_out.unpredicted_share == 2 / 5
    assert dataset.rows.numbers.tolist() == [1, 5, 8]
    assert dataset.rows.predictions["a"].score.tolist() == [0.1, 0.5, 0.8]
    assert dataset.rows.weight.tolist() == [1, 2, 3]


def test_none_is_a_gap_in_predictions_unless_it_is_a_class(read):
    pred = ["None", "mild", "bad", "mild", "bad"]
    assert dropped(read(truth=["None", "mild", "bad", "bad", "mild"], pred=pred)) == {}
    assert dropped(read(truth=["fine", "mild", "bad", "fine", "mild"], pred=pred)) == {"no prediction": 1}


def test_whole_numbers_are_classes_or_quantities_by_their_predictions(read, refusal):
    rng = np.random.default_rng(0)
    ages = rng.integers(18, 90, 1000)
    model = only(read(truth=ages, pred=ages + 0.25))
    assert (model.task, model.pred.tolist()) == ("regression", (ages + 0.25).tolist())
    assert only(read(truth=ages, pred=ages + rng.integers(-5, 6, 1000))).task == "regression"
    assert "--task" in refusal(truth=ages // 20, pred=(ages + rng.integers(-5, 6, 1000)) // 20)
    assert read(truth=ages, pred=ages + 1, metric="mae").target.task.name == "regression"
    assert read(truth=[3, 5, 2, 7], pred=[2, 5, 4, 8]).target.task.name == "regression"
    prices = rng.integers(1000, 900_000, 300)
    assert read(truth=prices, pred=prices + rng.integers(-900, 900, 300)).target.task.name == "regression"
    for rows in (200, 5000):
        codes = rng.integers(0, 1000, rows)
        guesses = np.where(rng.random(rows) < 0.7, codes, rng.integers(0, 1000, rows))
        assert read(truth=codes, pred=guesses).target.task.name == "multiclass"


MANY = np.linspace(0, 1, 60)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": [1, 1, 1], "score": P[:3]}, "only one class"),
        ({"truth": Y, "score": P[:5]}, "5 values, but the truth has 6 rows"),
        ({"truth": [], "score": []}, "empty"),
        ({"truth": "y", "score": "p"}, "no table"),
        ({"truth": Y, "pred": P}, "--score"),
        ({"truth": Y, "pred": P, "metric": "accuracy"}, "--score"),
        ({"truth": MANY, "score": MANY}, "looks continuous"),
        ({"truth": MANY, "pred": MANY, "task": "multiclass"}, "looks continuous"),
        ({"truth": MANY, "score": MANY, "task": "regression"}, "--pred"),
        ({"truth": [*MANY, "oops"], "pred": [*MANY, 1]}, "row 61: 'oops' is not a finite number"),
        ({"truth": [f"${x}" for x in MANY], "pred": MANY}, "row 1: '$0.0' is not a finite number"),
        ({"truth": [*Y, "oops"], "pred": [*Y, 1]}, "row 7: 'oops' is text among numbers"),
        ({"truth": [*Y, 1], "pred": [*Y, "oops"]}, "row 7: 'oops' is not a class"),
        ({"truth": Y + 1, "pred": Y}, "same labels"),
        ({"truth": [1, 2, 3, 1], "pred": [0, 1, 2, 0]}, "same labels"),
        ({"truth": np.where(Y, "cat", "dog"), "pred": Y}, "same labels"),
        ({"truth": Y, "score": P, "positive": "yes!"}, "not a class"),
        ({"truth": Y, "score": P, "threshold": 50}, "between 0 and 1"),
        ({"truth": [0, 1, 2], "pred": [0, 1, 2], "threshold": 0.5}, "binary"),
        ({"truth": Y, "score": P, "weight": [1, 1, -1, 1, 1, 1]}, "row 3: '-1' is a negative weight"),
        ({"truth": Y, "score": P, "weight": [1, 1, None, 1, 1, 1]}, "no value in row 3"),
        ({"truth": Y, "score": P, "weight": 0 * P}, "No rows are left"),
        ({"truth": Y, "score": P, "cluster": 0 * Y}, "one cluster"),
        ({"truth": Y, "score": P, "review": "modle"}, "Did you mean 'model'"),
        ({"truth": P, "pred": [1e300, *P[1:]]}, "too large"),
        ({"truth": Y, "score": {str(i): P for i in range(201)}}, "limit is 200"),
        (
            {"truth": np.arange(4002) // 2, "pred": np.arange(4002) // 2, "task": "multiclass"},
            "2,000 classes",
        ),
    ],
)
def test_refusals_name_the_cause(options, message, refusal):
    assert message in refusal(**options)


def test_indexes_that_disagree_are_not_paired(read, refusal):
    truth, score = pd.Series(Y), pd.Series(P).sample(frac=1, random_state=0)
    assert "indexes of truth and score disagree" in refusal(truth=truth, score=score)
    assert "disagree" in refusal(score.to_frame("p"), truth, score="p")
    assert "disagree" in refusal({"y": truth, "p": score}, "y", score="p")
    assert only(read(truth=truth[score.index], score=score)).score.tolist() == score.tolist()


def test_the_hash_follows_the_values(read):
    hashes = {
        read(truth=y, score=p).origin.data_hash
        for y, p in [(Y, P), (1 - Y, P), (Y, P + 1e-6), (Y[1:], P[1:])]
    }
    assert len(hashes) == 4
    assert read(truth=Y.astype(bool), score=P.astype(str)).origin.data_hash in hashes


def test_draws_in_real_games(reference, read, refusal):
    from sklearn.metrics import roc_auc_score

    path = reference / "nfl_elo_games.csv"
    message = refusal(path, "result1", score="elo_prob1")
    assert "'0.5' (316 " in message
    assert "--drop-truth 0.5" in message
    model = only(read(path, "result1", score="elo_prob1", drop_truth="0.5", time="date"))
    assert roc_auc_score(model.truth, model.score) == pytest.approx(0.709285804, abs=1e-9)


def test_real_probability_columns_out_of_order(reference, read):
    model = only(read(reference / "hpc_cv.csv", "obs", score="VF,F,M,L"))
    assert (model.pred == model.truth).mean() == pytest.approx(0.708681858, abs=1e-9)
