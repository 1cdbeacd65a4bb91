"""Effect curves and declared directions, on models whose effects are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingRegressor

import reportgen
from reportgen.errors import InputError
from tests.importance.planted_faults import a_dip_over_a_tenth_of_the_rows, dipping
from tests.importance.support import line, measured, rows_for_line

BY_COLOUR = {"red": 0.0, "green": 3.0, "blue": -1.0, "Zanzibar": 9.0}


def known(table):
    colours = table["colour"].map(BY_COLOUR)
    return table["x"] ** 2 + 3 * table["related"] + colours + 0.5 * table["children"] + 0.1 * table["age"]


@pytest.fixture(scope="module")
def effects():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=1500), "children": rng.integers(4, size=1500)})
    table["related"], table["age"] = table["x"] + rng.normal(0, 0.6, 1500), rng.integers(18, 90, 1500)
    table["colour"] = ["Zanzibar", *rng.choice(["red", "green", "blue"], 1499)]
    table.loc[1, "related"] = 91_357.0
    part = measured(table.assign(y=known(table) + rng.normal(size=1500)), model=known, explain=5)
    return {effect.feature: effect for effect in part.effects}, table


@pytest.mark.parametrize(
    ("feature", "truth"),
    [
        ("x", np.square),
        ("related", lambda x: 3 * x),
        ("children", lambda x: x / 2),
        ("age", lambda x: x / 10),
    ],
)
def test_a_curve_is_the_inputs_own_effect_and_not_that_of_a_related_input(effects, feature, truth):
    effect = effects[0][feature]
    assert len(effect.points) > 3
    assert np.diff(effect.curves[0].values) == pytest.approx(np.diff(truth(np.array(effect.points))))


def test_categories_get_their_effects_about_the_mean(effects):
    effect = effects[0]["colour"]
    true = np.array([BY_COLOUR[name] for name in effect.categories])
    assert effect.curves[0].values == pytest.approx(true - np.average(true, weights=effect.counts))


def test_no_rows_own_value_shows(effects):
    by_name, table = effects
    assert sorted(by_name["colour"].categories) == ["blue", "green", "red"]
    assert max(by_name["related"].points) < 4 and not table["x"].isin(by_name["x"].points).any()
    assert all(min(effect.counts) >= 10 for effect in by_name.values())


def test_of_several_classes_the_curve_is_of_the_one_that_moves_most():
    def chances(table):
        return softmax(np.c_[0 * table["a"], 0 * table["a"], 3 * table["a"]], axis=1)

    table = rows_for_line(300)
    table["y"] = np.where(table["a"] > 0, "c", np.where(table["b"] > 0, "a", "b"))
    (effect,) = measured(table, model=chances, explain=1).effects
    assert effect.label == "c" and (np.diff(effect.curves[0].values) > 0).all()
    with pytest.raises(InputError, match="no one direction"):
        measured(table, model=chances, monotone="a=up")


def test_explain_sets_the_number_of_curves_and_by_default_a_spare_input_has_none():
    table = rows_for_line(200)
    drawn = [[one.feature for one in measured(table, model=line, **n).effects] for n in ({}, {"explain": 3})]
    assert drawn == [["a", "b"], ["a", "b", "unused"]]


def test_a_reversal_is_placed_and_sized_and_fails_the_requirement():
    report = a_dip_over_a_tenth_of_the_rows(require="no wrong-direction", explain=0)
    (check,) = report.directions
    (stretch,) = check.where
    assert (stretch.low, stretch.high) == pytest.approx((0.6, 0.7), abs=0.05)
    assert 0.09 < check.share.value < 0.2 and 0.03 < check.size < 0.1
    assert report.verdict == "fail" and not report.importance


def test_a_reversal_in_one_group_is_found_though_the_average_rises():
    table = rows_for_line(500).assign(b=np.arange(500) % 10 == 0)
    part = measured(table, model=lambda rows: np.where(rows["b"], -1, 1) * rows["a"], monotone={"a": "up"})
    assert part.directions[0].share.value == pytest.approx(0.1)


def test_a_monotone_booster_passes_and_the_opposite_claim_fails():
    table = rows_for_line(400)
    table["b"] = (-table["b"]).mask(np.arange(400) % 9 == 0)
    booster = HistGradientBoostingRegressor(max_iter=15, monotonic_cst={"a": 1, "b": -1})
    booster.fit(table.drop(columns="y"), table["y"])
    options = {"model": booster, "explain": 0, "resamples": 200}
    report = reportgen.audit(table, "y", monotone="A=up,b=down", require="no wrong-direction", **options)
    assert report.verdict == "pass"
    assert measured(table, monotone="b=up", **options).directions[0].is_reversed


def test_few_rows_earn_no_pass_and_a_few_reversals_show_no_figure():
    options = {"monotone": "a=up", "require": "no wrong-direction", "explain": 0, "resamples": 200}
    assert reportgen.audit(rows_for_line(30), "y", model=line, **options).verdict == "inconclusive"
    table = pd.DataFrame({"x": np.linspace(0, 1, 30), "z": 0.0, "y": np.linspace(0, 1, 30)})
    (check,) = measured(table, model=dipping, monotone="x=up", explain=0).directions
    assert check.is_reversed and (check.share, check.size, check.where) == (None, None, [])


DIRECTED = {"monotone": "a=up,b=up", "require": ["no wrong-direction", "no warnings"], "resamples": 400}


def bent(table):
    return line(table) - 3 * table["b"].clip(0, 0.3)


def test_one_reversed_row_in_a_large_table_is_found():
    table = rows_for_line(60_000).assign(unused=np.arange(60_000) == 7)
    options = {"model": lambda rows: np.where(rows["unused"], -1, 1) * rows["a"], "explain": 0}
    (check,) = measured(table, monotone="a=up", **options).directions
    assert check.is_reversed and check.rows == 60_000


def test_an_input_that_only_a_rival_reads_earns_no_pass():
    table = rows_for_line(200).assign(minus_b=lambda rows: -rows["b"])
    models = {"new": lambda rows: 2 * rows["a"] - rows["minus_b"], "old": line}
    features = {"new": ["a", "minus_b"], "old": ["a", "b"]}
    report = reportgen.audit(table, "y", model=models, features=features, explain=0, **DIRECTED)
    assert [one.verdict for one in report.requirements] == ["inconclusive"] * 2
    assert "“b” was not checked" in report.requirements[0].explanation


@pytest.mark.parametrize(("second", "verdict"), [(bent, "fail"), (lambda rows: 1.01 * line(rows), "pass")])
def test_every_training_run_must_keep_to_the_directions(second, verdict):
    models = {"first": line, "second": second}
    report = reportgen.audit(rows_for_line(200), "y", model=models, runs={"group": list(models)}, **DIRECTED)
    assert [one.verdict for one in report.requirements] == [verdict] * 2
    said = " ".join(str(report).split())
    assert "“first” relies most on “a”" in said and ("in the run “second”" in said) == (verdict == "fail")


def test_a_pass_beside_a_rivals_reversal_names_the_rival():
    report = reportgen.audit(rows_for_line(200), "y", model={"new": line, "old": bent}, explain=0, **DIRECTED)
    assert report.requirements[0].verdict == "pass" and "only in “old”" in report.requirements[0].explanation


def test_a_bin_without_any_step_does_not_split_a_range():
    table = rows_for_line(1000)
    table.loc[:149, "a"] = np.linspace(0.3597, 0.3603, 150)
    (check,) = measured(table, model=line, monotone="a=down", explain=0).directions
    assert [(one.low, one.high) for one in check.where] == [(None, None)]


def test_counted_rows_go_the_wrong_way_as_their_copies_do():
    table = rows_for_line(150).assign(n=np.arange(150) % 7 + 1)
    options = {"model": bent, "features": ["a", "b"], "monotone": "b=up", "explain": 0}
    (counted,) = measured(table, count="n", **options).directions
    (copied,) = measured(table.loc[table.index.repeat(table["n"])], **options).directions
    assert (counted.rows, counted.where) == (copied.rows, copied.where)
    assert counted.share.value == pytest.approx(copied.share.value) and counted.is_reversed


def test_ordered_categories_and_dates_have_a_direction():
    table = rows_for_line(90)
    table["size"] = pd.Categorical(
        ["small", "large", "medium"] * 30, ["small", "medium", "large"], ordered=True
    )
    table["day"] = pd.date_range("2020-01-01", periods=90)

    def model(rows):
        return rows["size"].cat.codes + rows["day"].dt.day_of_year / 7

    part = measured(table, model=model, monotone=["size=up", "day=down"])
    assert [check.is_reversed for check in part.directions] == [False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": line, "monotone": "a=rising"}, "income=up"),
        ({"model": line, "monotone": ["a=up", "a=down"]}, "both directions"),
        ({"model": line, "monotone": "unsued=up"}, "no model reads.*unused"),
        ({"model": line, "monotone": "word=up"}, "no order"),
        ({"pred": "a", "monotone": "b=up"}, "needs a model"),
        ({"model": line, "explain": -1}, "explain"),
    ],
)
def test_a_declaration_that_cannot_be_checked_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        reportgen.audit(rows_for_line(40).assign(word=["p", "q"] * 20), "y", **options)
