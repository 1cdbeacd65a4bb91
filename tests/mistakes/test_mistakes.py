"""The list of mistakes: its losses, the names of its rows, and who else misses them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, mean_pinball_loss, mean_poisson_deviance
from sklearn.neighbors import KNeighborsClassifier

import reportgen
from benchmarks.mistakes import share_found

ROWS = 120
REFITS = {"refits": 6, "jobs": 1, "resamples": 20, "quiet": True}


@pytest.fixture
def table():
    rng = np.random.default_rng(3)
    x = rng.normal(size=ROWS)
    risk = 1 / (1 + np.exp(-2 * x))
    columns = {
        "key": [f"k{number:03}" for number in rng.permutation(ROWS)],
        "x": x,
        "risk": risk,
        "old": rng.random(ROWS),
        "bad": np.where(rng.random(ROWS) < risk, "yes", "no"),
        "amount": 3 * x + rng.normal(size=ROWS),
        "guess": 3 * x,
        "region": rng.choice(["north", "south"], ROWS),
    }
    return pd.DataFrame(columns, index=7 * rng.permutation(ROWS) + 1000)


def test_probabilities_are_listed_by_their_squared_error_under_the_users_index(table):
    worst = reportgen.mistakes(table, "bad", score="risk", positive="yes")
    expected = ((table.bad == "yes") - table.risk).pow(2).sort_values(ascending=False)
    assert worst.index.tolist() == expected.index.tolist()
    assert worst.loss.tolist() == pytest.approx(expected.tolist())
    assert worst.loss.mean() == pytest.approx(brier_score_loss(table.bad == "yes", table.risk))
    assert worst.truth.tolist() == table.bad[worst.index].tolist()
    assert worst.prediction.tolist() == np.where(worst.score >= 0.5, "yes", "no").tolist()


def test_a_headline_that_is_a_mean_over_the_rows_gives_the_loss(table):
    worst = reportgen.mistakes(table, "bad", score="risk", positive="yes", metric="log_loss")
    assert worst.loss.mean() == pytest.approx(log_loss(table.bad == "yes", table.risk))


@pytest.mark.parametrize("threshold", [None, 500])
def test_a_ranking_keeps_its_own_scores_and_leads_with_a_confident_error(table, threshold):
    points = (1000 * (1 - table.risk)).round(3)
    options = {"positive": "yes", "score_type": "reversed", "threshold": threshold}
    worst = reportgen.mistakes(table, "bad", score=points, **options)
    assert worst.score.tolist() == points[worst.index].tolist()
    assert worst[worst.truth == "yes"].score.is_monotonic_decreasing
    assert worst[worst.truth == "no"].score.is_monotonic_increasing


def test_classes_show_the_score_of_the_answer_and_of_the_truth():
    scores = np.array([[0.8, 0.1, 0.1], [0.7, 0.1, 0.2], [0.3, 0.3, 0.4]])
    first = reportgen.mistakes(truth=["a", "b", "c"], score=scores, classes="a,b,c").iloc[0]
    assert first.tolist() == [2, "b", "a", 0.7, 0.1, pytest.approx(0.49 + 0.81 + 0.04)]


def test_quantiles_are_listed_by_their_pinball_loss(table):
    levels = {0.1: table.guess - 1, 0.9: table.guess + 1}
    worst = reportgen.mistakes(table, "amount", quantile=levels)
    expected = [mean_pinball_loss(table.amount, values, alpha=level) for level, values in levels.items()]
    assert worst.loss.mean() == pytest.approx(np.mean(expected))
    assert worst["quantile_0.9"].tolist() == levels[0.9][worst.index].tolist()


def test_rates_are_listed_by_the_deviance_of_their_counts(table):
    rng = np.random.default_rng(0)
    years = pd.Series(rng.uniform(0.01, 3, ROWS), table.index)
    claims = pd.Series(rng.poisson(table.risk * years), table.index)
    worst = reportgen.mistakes(truth=claims, pred=table.risk, exposure=years, weight=table.old)
    assert worst.loss.mean() == pytest.approx(mean_poisson_deviance(claims, table.risk * years))
    assert worst.truth.tolist() == claims[worst.index].tolist()
    assert worst.weight.tolist() == pytest.approx(table.old[worst.index].tolist())


def test_a_censored_row_is_no_mistake(table):
    table["days"] = np.tile([1, 4, 9], ROWS // 3)
    options = {"positive": "yes", "follow_up": "days", "horizon": 5, "weight": "old"}
    worst = reportgen.mistakes(table, "bad", score="risk", **options)
    assert set(worst.index) == set(table.query("days == 9 or bad == 'yes'").index)
    assert worst.truth.tolist() == np.where(table.days[worst.index] < 5, "yes", "no").tolist()
    assert worst.weight.tolist() == table.old[worst.index].tolist()


def test_several_labels_are_listed_by_how_many_are_wrong():
    tags = pd.DataFrame({"has": [["a"], ["a", "b"], ["c"]], "given": [["a"], ["b", "c"], ["b", "c"]]})
    worst = reportgen.mistakes(tags, "has", pred="given")
    assert worst.loss.to_dict() == {1: 2, 2: 1, 0: 0}
    assert worst.iloc[0].tolist() == [2, "a; b", "b; c", "a", "c", 2]


@pytest.mark.parametrize(("lower_is_better", "order"), [(False, "bca"), (True, "acb")])
def test_items_are_listed_by_their_mean_mark(lower_is_better, order):
    samples = pd.DataFrame({"item": list("abcabc"), "mark": [1, 0, 1, 1, 0, 0]})
    worst = reportgen.mistakes(samples, item_score="mark", id="item", lower_is_better=lower_is_better)
    assert (worst["item"].tolist(), worst.loss.tolist()) == (list(order), [1, 0.5, 0])


def are_named_rightly(worst, table):
    rows = table.loc[worst.index]
    return worst.key.tolist() == rows.key.tolist() and worst.truth.tolist() == rows.amount.tolist()


def test_rows_keep_their_names_when_others_are_left_out(table):
    table.loc[table.index[:9], "amount"] = np.nan
    table.loc[table.index[20:25], "guess"] = np.nan
    worst = reportgen.mistakes(table, "amount", pred="guess", id="key", where="region=north")
    assert set(worst.index) == set(table.dropna().query("region == 'north'").index)
    assert are_named_rightly(worst, table)
    assert table.index[worst.row - 1].tolist() == worst.index.tolist()


def test_rows_keep_their_names_through_a_join(table):
    truths = table[["key", "amount"]].sample(frac=1, random_state=0)
    worst = reportgen.mistakes(
        table[["key", "guess"]][5:], "amount", pred="guess", id="key", truth_from=truths
    )
    assert len(worst) == ROWS - 5
    assert are_named_rightly(worst, table)


def test_a_long_table_counts_the_models_that_miss_each_case(table):
    long = table.melt(["key", "bad"], ["risk", "old"], "model", "p").sample(frac=1, random_state=1)
    options = {"model_column": "model", "id": "key", "review": "risk", "positive": "yes"}
    worst = reportgen.mistakes(long, "bad", score="p", **options)
    cases = table.set_index("key").loc[worst.key]
    misses = sum((cases[name] >= 0.5) != (cases.bad == "yes") for name in ("risk", "old"))
    assert worst.missed_by_models.tolist() == misses.tolist()
    assert worst.score.tolist() == cases.risk.tolist()
    assert long.key[worst.index].tolist() == worst.key.tolist()
    assert set(worst.models) == {2}


def test_a_number_is_missed_if_it_is_in_a_models_worst_tenth(table):
    worst = reportgen.mistakes(table, "amount", pred={"new": "guess", "same": table.guess.copy()})
    assert worst.missed_by_models.tolist() == [2] * 12 + [0] * 108


@pytest.mark.parametrize("scale", [1, 100_000])
def test_a_counted_row_is_listed_once(scale):
    cells = pd.DataFrame({"y": [0, 1, 0, 1], "p": [0.1, 0.1, 0.8, 0.8], "n": np.array([9, 1, 2, 8]) * scale})
    worst = reportgen.mistakes(cells, "y", score="p", count="n")
    assert list(worst["count"].items()) == [(1, scale), (2, 2 * scale), (3, 8 * scale), (0, 9 * scale)]


def test_the_repeats_of_a_cross_validation_are_refits(table):
    repeats = [table.assign(p=table[name], repeat=name, fold=np.arange(ROWS) % 3) for name in ("risk", "old")]
    worst = reportgen.mistakes(
        pd.concat(repeats), "bad", score="p", positive="yes", id="key", fold="fold,repeat"
    )
    rows = table.loc[worst.index]
    errors = rows[["risk", "old"]].sub(rows.bad == "yes", axis=0).astype(float)
    assert worst.loss.tolist() == pytest.approx(errors.pow(2).mean(axis=1).tolist())
    assert worst.missed_by_refits.tolist() == (errors.abs() > 0.5).sum(axis=1).tolist()


def test_training_runs_are_refits(table):
    scores = {"one": "risk", "two": "old", "three": table.risk**2}
    worst = reportgen.mistakes(table, "bad", score=scores, runs={"net": list(scores)}, positive="yes")
    rows = table.loc[worst.index]
    errors = np.c_[rows.risk, rows.old, rows.risk**2] - (rows.bad == "yes").to_numpy()[:, None]
    assert worst.loss.tolist() == pytest.approx((errors**2).mean(axis=1).tolist())
    assert worst.missed_by_refits.tolist() == (abs(errors) > 0.5).sum(axis=1).tolist()


@pytest.mark.parametrize("holdout", [0, 0.25])
def test_a_recipe_is_judged_on_every_row_by_fits_that_never_saw_it(table, holdout):
    table["noise"] = np.random.default_rng(0).integers(2, size=ROWS)
    options = {"estimator": KNeighborsClassifier(1), "features": "x", "holdout": holdout, **REFITS}
    worst = reportgen.mistakes(table, "noise", **options | {"refits": 2})
    assert sorted(worst.index) == sorted(table.index)
    assert worst.truth.tolist() == table.noise[worst.index].tolist()
    # One nearest neighbour is right on every row that it has seen.
    assert 0.35 < worst.missed_by_refits.sum() / worst.refits.sum() < 0.65


def test_a_wrong_number_leads_and_every_refit_misses_it(table):
    table.loc[table.index[17], "amount"] += 30
    options = {"estimator": LinearRegression(), "features": "x", "pred": "guess", **REFITS}
    worst = reportgen.mistakes(table, "amount", id="key", **options)
    first = worst.iloc[0]
    assert are_named_rightly(worst, table)
    assert (first.name, first.missed_by_refits, first.missed_by_models) == (table.index[17], first.refits, 2)


def test_a_test_set_lists_its_own_rows_as_the_one_fit_predicts_them(table):
    features, truth = table[["x"]].to_numpy(), table.amount
    test = (features[80:], truth[80:])
    worst = reportgen.mistakes(features[:80], truth[:80], test=test, estimator=LinearRegression(), **REFITS)
    predicted = LinearRegression().fit(features[:80], truth[:80]).predict(features[80:])
    assert worst.prediction[truth[80:].index].tolist() == pytest.approx(predicted.tolist())
    assert set(worst.refits) == {6}


def test_an_order_in_time_lists_only_the_future(table):
    options = {"estimator": LinearRegression(), "features": "x", "time": "day", **REFITS}
    worst = reportgen.mistakes(table.assign(day=np.arange(ROWS)), "amount", **options)
    assert set(worst.index) == set(table.index[90:])


def test_an_id_may_have_the_name_of_one_of_the_lists_columns(table):
    worst = reportgen.mistakes(table.rename(columns={"key": "loss"}), "amount", pred="guess", id="loss")
    assert worst.loss_id.tolist() == table.key[worst.index].tolist()
    assert worst.loss.is_monotonic_decreasing


@pytest.mark.slow
def test_changed_labels_of_the_digits_come_first():
    assert share_found(LogisticRegression(), seed=0, refits=6) >= 0.8


def test_classes_have_the_names_of_the_report():
    worst = reportgen.mistakes(truth=[0, 1, 2, 2], pred=[0, 1, 2, 0], class_names=["cat", "dog", "bird"])
    assert worst.loc[3, ["truth", "prediction"]].tolist() == ["bird", "cat"]


@pytest.mark.parametrize(("bad", "good"), [(0, 1), (1, 5)])
def test_peoples_marks_overrule_the_judges(bad, good):
    # People checked the first twenty. They fail item 0, which the judge passed, and pass item 1.
    people = [0, 1, *[1, 0] * 9, *[np.nan] * 20]
    items = pd.DataFrame({"judge": [good, bad] * 20, "people": people})
    worst = reportgen.mistakes(items, item_score="judge", checked="people")
    assert worst.loss[[0, 1, 20, 21]].tolist() == pytest.approx([1, 0, 0.1, 0.9])
    assert worst.checked[:10].eq(0).all() and worst.checked[10:30].isna().all()
