"""Which rows a recipe may see."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from reportgen import InputError
from reportgen.analysis.refits.sampling import Sampler
from reportgen.inputs.dataset import Rows
from reportgen.tasks import BINARY

ROWS = 120
NUMBERED = np.arange(ROWS, dtype=float)[:, None]
TRUTH = np.random.default_rng(0).normal(size=ROWS)


def pool_of(truth, **structure):
    return Sampler(Rows(truth, np.arange(len(truth)), **structure), BINARY)


def test_no_fit_is_scored_on_its_own_rows(audit, spy):
    recipe, fits = spy
    report = audit(NUMBERED, TRUTH, estimator=recipe, train_size=[20, 60], vary_model_seed=True)
    (first, (held_out, *_)), *refits = fits
    assert len(held_out) == report.rows == 30 and len(first) == 90
    scored_on_holdout = [trained for trained, predicted in fits if set(held_out) in map(set, predicted)]
    assert len(scored_on_holdout) > 30 and not any(set(rows) & set(held_out) for rows in scored_on_holdout)
    assert not any(set(trained) & set(rows) for trained, predicted in refits for rows in predicted)


def test_test_rows_enter_no_fit(audit, spy):
    recipe, fits = spy
    table = pd.DataFrame({"x": NUMBERED[:, 0] + 0.5, "y": TRUTH})
    report = audit(table[:80], "y", test=table[80:], estimator=recipe)
    assert report.rows == 40 and max(trained.max() for trained, _ in fits) == 79


@pytest.mark.parametrize("holdout", [0, 0.25])
def test_a_cluster_is_never_on_both_sides(audit, spy, holdout):
    recipe, fits = spy
    # The spy knows a row by its input, which importance would shuffle.
    audit(NUMBERED, TRUTH, estimator=recipe, cluster=np.arange(ROWS) // 4, holdout=holdout, explain=0)
    assert len(fits) > 50
    assert not any(
        set(trained // 4) & set(rows // 4) for trained, predicted in fits[1:] for rows in predicted
    )


def test_under_time_only_the_future_is_scored(audit, spy):
    recipe, fits = spy
    time = np.random.default_rng(0).permutation(ROWS) // 2
    report = audit(NUMBERED, TRUTH, estimator=recipe, time=time)
    assert all(
        time[trained].max() < time[rows].min() for trained, predicted in fits[1:] for rows in predicted
    )
    assert all((np.diff(time[trained]) >= 0).all() for trained, _ in fits)
    score = report.refits[0]
    assert (score.oob_mean, score.point632_plus, score.expected.value) == (None, None, None)
    assert "time order" in score.reason and score.holdout_mean > 0


def test_a_panel_is_split_by_time_and_by_cluster(audit, spy):
    recipe, fits = spy
    time, person = np.divmod(np.arange(ROWS), 12)
    report = audit(NUMBERED, TRUTH, estimator=recipe, time=time, cluster=person)
    trained, (scored, *_) = fits[0]
    assert time[trained].max() < time[scored].min() and not set(person[trained]) & set(person[scored])
    assert report.data.drop_reasons == {"across the cut": ROWS - len(trained) - len(scored)}
    (dropped,) = (finding for finding in report.findings if finding.code == "rows-dropped")
    assert dropped.severity == "note" and "--cluster" in dropped.advice


def test_a_random_walk_is_not_flattered_under_time(audit):
    walk = np.random.default_rng(0).normal(size=400).cumsum()
    given = {"estimator": KNeighborsRegressor(), "metric": "r2"}
    step = np.arange(400.0)
    assert audit(step[:, None], walk, **given).refits[0].oob_mean > 0.7
    assert audit(step[:, None], walk, time=step, **given).refits[0].holdout_mean <= 0


def test_paired_recipes_under_time_are_compared_on_the_future(audit, numbers):
    recipes = {"ridge": Ridge(), "flat": Ridge(1e6)}
    paired = audit(*numbers, estimator=recipes, time=np.arange(200)).stability.comparisons[0]
    assert paired.outcome == "better" and "held-out" in paired.method


def test_a_row_number_cannot_predict_coin_flips(audit):
    flips = np.random.default_rng(0).integers(2, size=1000)
    report = audit(
        np.arange(1000)[:, None], flips, estimator=KNeighborsClassifier(1), metric="accuracy", holdout=0
    )
    assert report.refits[0].apparent == 1
    assert report.refits[0].oob_mean == pytest.approx(0.5, abs=0.05)


def test_draws_keep_each_class_in_proportion():
    truth = np.repeat([0, 1, 2], [88, 10, 2])
    sampler, rng = pool_of(truth), np.random.default_rng(0)
    for _ in range(50):
        assert np.bincount(truth, sampler.bootstrap(rng)).tolist() == [88, 10, 2]
        assert np.abs(np.bincount(truth, sampler.subset(rng, 50)) - [44, 5, 1]).max() <= 1
        assert np.bincount(truth, sampler.subset(rng, 3)).tolist() == [1, 1, 1]


@pytest.mark.parametrize("cluster", [None, np.random.default_rng(0).integers(20, size=260)])
def test_the_in_bag_share_follows_theory(cluster):
    sampler, rng = pool_of((np.arange(260) % 13 == 0).astype(int), cluster=cluster), np.random.default_rng(0)
    drawn = np.mean([sampler.bootstrap(rng) > 0 for _ in range(2000)])
    assert drawn == pytest.approx(sampler.in_bag_theory, abs=0.007)


def test_theory_at_260_rows():
    assert pool_of(np.zeros(260, dtype=int)).in_bag_theory == pytest.approx(0.6328, abs=1e-4)


def test_rounds_without_the_rare_class_out_of_bag_are_counted(audit, classes):
    truth = np.r_[1, 1, np.zeros(298, dtype=int)]
    score = audit(classes[0], truth, estimator=LogisticRegression(), holdout=0, refits=60).refits[0]
    # Both positives are drawn in half of the rounds.
    assert score.metric == "roc_auc" and 15 <= score.skipped_rounds <= 45
    assert sum(score.histogram.counts) == 60 - score.skipped_rounds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": np.arange(200), "holdout": 0}, "holdout=0 cannot be used with time="),
        ({"holdout": 0.99}, "left to train on"),
        ({"cluster": np.arange(200) // 100}, "only one of the clusters"),
        ({"train_size": 151}, "from 2 to the 150 training rows"),
        ({"sweep": "alpa=1,2"}, "Did you mean 'alpha'"),
        ({"sweep": "alpha=1"}, "at least two values"),
        ({"sweep": "alpha=1,-1"}, "alpha=-1 failed.*Leave that value out"),
    ],
)
def test_impossible_requests_name_their_fix(audit, numbers, options, message):
    with pytest.raises(InputError, match=message):
        audit(*numbers, estimator=Ridge(), **options)


def test_refit_options_without_a_recipe_are_refused(audit):
    with pytest.raises(InputError, match="no recipe to refit"):
        audit(truth=TRUTH, pred=TRUTH + 1, sweep="alpha=1,2")
