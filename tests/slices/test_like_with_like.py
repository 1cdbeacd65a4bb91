import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks.groups import at_centres
from tests.support.audits import audit, calibrated, check, finding, severities


def warnings(result):
    return {finding.code for finding in result.findings if finding.severity != "note"}


@pytest.mark.parametrize("metric", ["roc_auc", "brier", "accuracy", "average_precision"])
@pytest.mark.parametrize("as_ranking", [False, True])
def test_a_band_of_the_score_is_hard_and_no_fault(metric, as_ranking):
    if as_ranking and metric == "brier":
        pytest.skip("a ranking has no Brier score")
    truth, score = calibrated(20_000)
    band = np.array(["wide", "narrow"])[1 * (np.abs(score - 0.45) < 0.12)]
    options = {"score": 100 * score**3 + 5, "threshold": 17.5} if as_ranking else {"score": score}
    result = audit(truth=truth, by={"band": band}, metric=metric, require="no weak-slice", **options)
    assert not warnings(result) and result.verdict == "pass"
    assert all(note.is_expected for note in result.findings if note.code == "weak-slice")
    assert "weak-slice" in severities(result)


def test_the_expected_auc_is_that_of_the_slices_own_probabilities():
    truth, score = calibrated(40_000)
    inside = score < 0.3
    gap = audit(truth=truth, score=score, by={"low": inside}, metric="roc_auc").slice_gaps[1]
    own = score[inside]
    implied = roc_auc_score(
        np.arange(2 * len(own)) < len(own), np.r_[own, own], sample_weight=np.r_[own, 1 - own]
    )
    assert gap.expected == pytest.approx(implied, abs=0.01)


@pytest.mark.parametrize("gives", ["score", "ranking", "labels"])
def test_a_slice_whose_scores_mean_nothing_is_a_warning(gives):
    truth, score = calibrated(4000)
    score[:600] = score[599::-1].copy()
    options = {
        "score": {"score": score},
        "ranking": {"score": 50 * score},
        "labels": {"pred": 1 * (score > 0.5)},
    }
    result = audit(truth=truth, by={"new": np.arange(4000) < 600}, **options[gives])
    assert "weak-slice" in warnings(result)


def test_a_slice_in_which_no_case_is_caught_is_a_finding_at_a_chosen_threshold():
    rng, young = np.random.default_rng(0), np.arange(6000) < 2000
    score = expit(rng.normal(np.where(young, -3.6, -1), 0.7))
    options = {"truth": 1 * (rng.random(6000) < score), "score": score, "by": {"young": young}}
    assert "it finds 0% of the" in finding(audit(**options, threshold=0.25), "weak-slice").message
    assert "weak-slice" not in severities(audit(**options))


def cities(rng, noise=1.0, level=1.0):
    city = rng.integers(6, size=6000)
    size = 10 * 3.0**city * rng.lognormal(0, 0.4, 6000)
    truth = size * (1 + rng.normal(0, 0.1, 6000) * np.where(city == 5, noise, 1))
    return {"truth": truth.clip(0), "pred": size * np.where(city == 2, level, 1), "by": {"city": city}}


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2"])
def test_the_largest_city_is_blamed_only_beyond_its_size(metric):
    assert not warnings(audit(**cities(np.random.default_rng(0)), metric=metric))
    assert "weak-slice" in warnings(audit(**cities(np.random.default_rng(0), noise=3), metric=metric))


def test_a_small_city_whose_forecast_is_low_is_named():
    result = audit(**cities(np.random.default_rng(0), level=0.75))
    assert "“2”, the predictions run 25% too low" in finding(result, "slice-miscalibrated").message


def test_a_forecast_that_is_low_everywhere_is_one_finding():
    options = cities(np.random.default_rng(0))
    result = audit(**options | {"pred": 0.75 * options["pred"]})
    assert (
        warnings(result) == {"systematic-error"}
        and "25% too low" in finding(result, "systematic-error").message
    )
    assert check(audit(**options), "systematic-error").status == "passed"


def test_a_part_of_the_predictions_that_is_off_is_given_with_its_share():
    rng = np.random.default_rng(0)
    mean = np.sort(rng.lognormal(6, 1, 2000))
    truth, pred = mean * rng.gamma(10, 0.1, 2000), mean * np.where(np.arange(2000) < 700, 0.4, 1)
    message = finding(audit(truth=truth, pred=pred), "systematic-error").message
    short = 1 - pred[:700].sum() / truth[:700].sum()
    assert message.startswith(f"The lowest 35% of the predictions run {short:.0%} too low")


def test_slicing_by_the_outcome_is_no_miscalibration():
    truth, score = calibrated(2000)
    assert not warnings(audit(truth=truth, score=score, by={"what": np.array(["no", "yes"])[truth]}))


@pytest.mark.slow
def test_the_range_at_a_new_centre_holds():
    held = [at_centres(np.random.default_rng(seed), 12, 200, 0.4)["holds"] for seed in range(20)]
    assert 0.9 <= np.mean(held) < 0.995


@pytest.mark.parametrize(
    "labels",
    [
        ["<25", "25-34", "35-100", "100+", "unknown"],
        ["under 18", "18 to 64", "65 and over"],
        ["$500 - $999", "$1,000 - $9,999", "10k-50k", "> 50k"],
        ["(-inf, -5]", "(-5, 0]", "(0, 10]"],
        ["Low", "Medium", "High", "Very high"],
        ["AAA", "AA", "A", "BBB", "BB", "CCC"],
        ["Jan", "Feb", "Mar", "Apr"],
        ["g2", "g9", "g10"],
    ],
)
def test_slices_stand_in_the_order_that_people_expect(labels):
    truth, score = calibrated(300)
    result = audit(truth=truth, score=score, by={"kind": np.resize(labels[::-1], 300)}, metric="brier")
    assert [one.slice.value for one in result.slice_calibration] == labels


def test_bands_of_the_score_go_by_their_risk():
    truth, score = calibrated(600)
    colour = pd.cut(score, [0, 0.3, 0.6, 1], labels=["green", "amber", "red"]).astype(str)
    result = audit(truth=truth, score=score, by={"colour": colour}, metric="brier")
    assert [one.slice.value for one in result.slice_calibration] == ["green", "amber", "red"]


@pytest.mark.parametrize("name", ["region", "age", "地区"])
@pytest.mark.parametrize(
    ("values", "slices"),
    [
        (1 + np.arange(900) % 30, 30),
        (np.repeat(np.arange(20, 40), [15, 75] * 10), 20),
        (np.resize(10_000 + 7 * np.arange(30) ** 2, 900), 30),
        (20 + np.arange(900) % 30, 4),
        (np.random.default_rng(0).poisson(9, 900), 4),
        (50 * (np.arange(900) % 30), 4),
    ],
    ids=["numbered", "uneven", "postcodes", "ages", "counts", "prices"],
)
def test_codes_are_told_from_amounts_by_their_values(name, values, slices):
    truth, score = calibrated(900)
    result = audit(truth=truth, score=score, by={name: values}, metric="brier")
    assert len(result.slice_calibration) == slices


def test_a_cause_of_death_marks_no_repeats():
    truth, score = calibrated(6000)
    truth, rng = truth * (np.arange(6000) % 4 == 0), np.random.default_rng(0)
    cause = np.where((truth == 1) | (rng.random(6000) < 0.1), rng.choice(list("abcdefghijklmn"), 6000), None)
    assert (
        audit(pd.DataFrame({"y": truth, "p": score / 4, "cause": cause}), "y", score="p").data.cluster is None
    )


def test_one_score_for_a_whole_slice_is_not_excused_but_grades_are():
    truth, score = calibrated(4000)
    new = np.arange(4000) < 800
    result = audit(truth=truth, score=np.where(new, 0.5, score), by={"new": new}, metric="oe_ratio")
    assert "the same score" in finding(result, "weak-slice").message and "weak-slice" in warnings(result)
    assert not warnings(
        audit(truth=truth, score=score.round(1).clip(0.03, 0.97), by={"grade": score.round(1)})
    )


def test_events_where_none_were_expected_are_a_warning():
    truth, score = calibrated(2000)
    new = np.arange(2000) < 200
    assert "slice-miscalibrated" in warnings(
        audit(truth=truth, score=np.where(new, 0, score), by={"new": new})
    )


def test_two_classes_swapped_in_a_slice_are_found():
    rng = np.random.default_rng(0)
    score = rng.dirichlet([12, 6, 1], 4000)
    truth, north = (score.cumsum(axis=1) < rng.random((4000, 1))).sum(axis=1), np.arange(4000) < 1000
    options = {"truth": truth, "classes": [0, 1, 2], "by": {"north": north}, "metric": "brier"}
    assert not warnings(audit(**options, score=score))
    score[north] = score[north][:, [0, 2, 1]]
    assert {"miscalibrated", "slice-miscalibrated"} <= warnings(audit(**options, score=score))
