"""A column that has a role is still examined for repeats, and still watched."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import reportgen

MEN, YEARS = 200, 8


@pytest.fixture(scope="module")
def panel():
    """Each man has a wage of his own, which the model misses by the same amount in every year."""
    rng = np.random.default_rng(0)
    man = np.repeat(np.arange(MEN), YEARS)
    schooling, talent = rng.normal(size=(2, MEN))[:, man]
    return pd.DataFrame(
        {
            "man": man,
            "year": np.tile(np.arange(1980, 1980 + YEARS), MEN),
            "schooling": schooling,
            "wage": schooling + talent + rng.normal(0, 0.2, len(man)),
            "guess": schooling + rng.normal(0, 0.05, len(man)),
        }
    )


@pytest.mark.parametrize("more", [{}, {"by": "man"}])
def test_an_id_of_two_columns_gives_the_same_intervals_as_no_id(panel, more):
    options = {"pred": "guess", "metric": "mae", "resamples": 100, "require": "mae<=0.9", **more}
    table = panel.drop(columns="schooling")
    plain = reportgen.audit(table, "wage", **options)
    with_id = reportgen.audit(table, "wage", id=["man", "year"], **options)
    assert with_id.result.requirements == plain.result.requirements
    assert with_id.result.data.repeated_ids == plain.result.data.repeated_ids
    assert with_id.result.data.cluster == (None if more else "man")


def test_a_cluster_of_two_columns_is_warned_of_when_one_of_them_marks_repeats(panel):
    report = reportgen.audit(panel, "wage", pred="guess", cluster=["man", "year"], resamples=100)
    warned = [finding for finding in report.findings if finding.code == "dependent-rows"]
    assert [finding.severity for finding in warned] == ["warning"]
    assert report.result.data.repeated_ids[0].column == "man"


def test_a_recipe_keeps_each_man_on_one_side_of_the_split(panel):
    recipe = {"estimator": KNeighborsRegressor(3), "features": "schooling", "refits": 4, "jobs": 1}
    table = panel.drop(columns="guess")
    result = reportgen.audit(table, "wage", id=["man", "year"], resamples=50, **recipe).result
    assert result.data.cluster == "man"
    assert result.rows == result.data.sampling.units * YEARS


def month(seed, older=0):
    rng = np.random.default_rng(seed)
    risk = rng.uniform(size=1500)
    return pd.DataFrame(
        {
            "died": rng.uniform(size=1500) < risk,
            "new": risk,
            "old": (risk + rng.uniform(size=1500)) / 2,
            "age": rng.normal(60 + older, 10, 1500).round(),
        }
    )


def audit_month(table, history, period, **options):
    options = {"score": "new", "watch": "all", "resamples": 50, **options}
    return reportgen.audit(table, "died", history=history, period=period, **options)


@pytest.mark.parametrize("role", [{"score": ["new", "old"]}, {"time": "age"}, {"cluster": "age"}])
def test_a_watched_column_that_gains_a_role_is_still_compared(tmp_path, role):
    audit_month(month(1), tmp_path, "2026-01")
    for seed in (2, 3):
        report = audit_month(month(seed), tmp_path, f"2026-0{seed}", require="no population-shift", **role)
        assert report.verdict == "pass"
        assert {"old", "age"} <= {drift.column for drift in report.result.drift}


def test_a_true_shift_in_such_a_column_is_found(tmp_path):
    audit_month(month(1), tmp_path, "2026-01")
    report = audit_month(month(2, older=15), tmp_path, "2026-02", time="age", require="no population-shift")
    assert report.verdict == "fail"


def test_a_watched_column_that_becomes_the_weight_is_said_to_be_unwatched(tmp_path):
    audit_month(month(1), tmp_path, "2026-01")
    result = audit_month(month(2), tmp_path, "2026-02", weight="age").result
    assert "age" not in {drift.column for drift in result.drift}
    assert "another role" in {column.column: column.reason for column in result.uncompared}["age"]
