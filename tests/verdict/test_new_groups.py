"""Until the user says what a column's groups are, a pass must hold for new ones too, whatever its name."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from tests.support.audits import audit

NAMES = ["customer", "borrower", "Kunde", "患者", "hospital", "age"]


def customers(groups=60, name="who"):
    """Each customer's predictions are off by an amount of their own, and those amounts average zero."""
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(groups), rng.integers(1500 // groups, 4800 // groups, groups))
    shift = rng.normal(0, 0.7, groups)[group]
    truth = rng.normal(0, 5, len(group))
    pred = truth + shift - shift.mean() + rng.normal(0, 1, len(group))
    return pd.DataFrame({"y": truth, "p": pred, name: [f"k{code}" for code in group]})


def verdicts(table, require, **options):
    """Returns the verdicts with no --cluster, with --cluster who and with --cluster none."""
    options = {"pred": "p", "require": require} | options
    return [audit(table, "y", cluster=cluster, **options).verdict for cluster in (None, "who", "none")]


def test_the_name_of_a_column_changes_no_figure_and_no_verdict():
    results = [
        audit(customers(name=name), "y", pred="p", require="mean_error between -0.1 and 0.1")
        for name in NAMES
    ]
    for name, result in zip(NAMES, results, strict=True):
        (requirement,) = result.requirements
        assert (result.verdict, requirement.depends_on_groups) == ("inconclusive", name)
        assert (
            f'--cluster "{name}"' in requirement.explanation and "--cluster none" in requirement.explanation
        )
        assert (result.estimates, result.checks) == (results[0].estimates, results[0].checks)


@pytest.mark.parametrize("groups", [15, 60])
def test_a_pass_is_withheld_only_where_the_two_readings_differ(groups):
    table = customers(groups)
    assert verdicts(table, "mean_error between -0.1 and 0.1") == ["inconclusive", "inconclusive", "pass"]
    assert verdicts(table, "mean_error between -0.7 and 0.7") == ["pass"] * 3


def test_a_predictor_with_a_few_levels_withholds_nothing():
    assert audit(customers(6), "y", pred="p", require="mean_error between -0.1 and 0.1").verdict == "pass"


def test_a_bound_in_every_slice_is_read_both_ways_when_one_slice_goes_together():
    rng = np.random.default_rng(1)
    truth = rng.normal(0, 5, 60_000)
    others = pd.DataFrame({"y": truth, "p": truth + rng.normal(0, 3, 60_000), "part": "web"})
    others["who"] = [f"k{code}" for code in rng.integers(60, size=60_000)]
    table = pd.concat([customers().assign(part="shop"), others], ignore_index=True)
    found = verdicts(table, "mean_error between -0.1 and 0.1 in every slice", by="part", metric="mean_error")
    assert found == ["inconclusive", "inconclusive", "pass"]


def test_a_difference_is_read_both_ways_when_only_the_rival_goes_together():
    table = customers().rename(columns={"p": "rival"})
    table["p"] = table.y + np.random.default_rng(1).normal(0, 1.1, len(table))
    found = verdicts(table, "mae < rival - 0.06", pred=["p", "rival"], metric="mae")
    assert found == ["inconclusive", "inconclusive", "pass"]


def branches():
    """The risks are right on average, and far too high or too low in each of twelve branches."""
    rng = np.random.default_rng(0)
    branch = rng.integers(12, size=40_000)
    score = rng.choice([0.15, 0.2, 0.3, 0.4, 0.5], len(branch))
    truth = rng.random(len(branch)) < score * np.linspace(0.4, 1.6, 12)[branch]
    return pd.DataFrame({"y": 1 * truth, "p": score, "who": [f"b{code}" for code in branch]})


def test_the_absence_of_a_finding_is_read_both_ways():
    found = verdicts(branches(), "no miscalibrated", pred=None, score="p", metric="brier")
    assert found == ["inconclusive", "inconclusive", "pass"]


@pytest.mark.parametrize("scale", [1, 100])
def test_counted_rows_are_read_both_ways(scale):
    counted = branches().value_counts().mul(scale).reset_index(name="n")
    counted["line"] = [f"line {place}" for place in range(len(counted))]
    options = {"pred": None, "score": "p", "count": "n", "metric": "brier"}
    assert verdicts(counted, "oe_ratio between 0.9 and 1.1", **options) == ["inconclusive"] * 2 + ["pass"]
    assert audit(counted.drop(columns="who"), "y", require="brier <= 0.21", **options).verdict == "pass"


def test_blank_ids_do_not_hide_large_groups():
    table = customers()
    table["who"] = table.who.mask(np.random.default_rng(1).random(len(table)) < 0.8)
    narrow, wide = (f"mean_error between -{bound} and {bound}" for bound in (0.12, 0.7))
    result = audit(table, "y", pred="p", require=[narrow, wide])
    assert [one.verdict for one in result.requirements] == ["inconclusive", "pass"]
    assert "Fill in the blank cells" in result.requirements[0].explanation


def test_a_column_that_is_filled_only_for_the_hard_rows_marks_no_groups():
    rng = np.random.default_rng(0)
    is_hard, truth = rng.random(4000) < 0.1, rng.normal(0, 5, 4000)
    reason = pd.Series(rng.integers(50, size=4000)).map("r{}".format).where(is_hard)
    table = pd.DataFrame({"y": truth, "p": truth + rng.normal(0, 1 + 2 * is_hard), "reason": reason})
    result = audit(table, "y", pred="p", require="mae <= 1.05")
    assert (result.verdict, result.data.cluster, result.doubts()) == ("pass", None, [])


@pytest.mark.parametrize("name", ["patient_id", "患者"])
def test_a_recipe_cannot_learn_large_uneven_groups_by_heart(name):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(45), rng.integers(20, 60, 45))
    table = pd.DataFrame(rng.normal(size=(45, 3))[who] + rng.normal(0, 0.03, (len(who), 3)), columns=[*"abc"])
    table = table.assign(y=rng.normal(size=45)[who] + rng.normal(0, 0.2, len(who)), **{name: who})
    result = audit(table, "y", estimator=KNeighborsRegressor(), features="a,b,c", refits=3, metric="r2")
    assert result.data.cluster == name and result.estimate("r2").value < 0.5


@pytest.mark.parametrize("is_sorted", [True, False])
def test_groups_are_found_among_many_other_columns(is_sorted):
    table = customers(name="患者")
    others = np.random.default_rng(1).integers(500, size=(len(table), 60))
    table = pd.concat([pd.DataFrame(others).add_prefix("order_id_"), table], axis=1)
    table = table if is_sorted else table.sample(frac=1, random_state=0)
    result = audit(table, "y", pred="p", require="mean_error between -0.1 and 0.1")
    assert result.requirements[0].depends_on_groups == "患者"
