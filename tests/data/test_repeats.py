"""Repeats of a case are found by how they repeat; a site or a feature is not taken for them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from benchmarks.findings import shared_noise
from reportgen.render.page_one.scope import scope
from tests.support.audits import audit, calibrated, finding


def repeated(cases=60, times=5):
    rng = np.random.default_rng(0)
    truth, score = calibrated(cases)
    case = rng.permutation(np.arange(cases).repeat(times))
    jitter = np.clip(score[case] + rng.normal(0, 0.03, len(case)), 0.01, 0.99)
    return pd.DataFrame({"y": truth[case], "x": rng.normal(size=len(case)), "Probe": case, "p": jitter})


@pytest.mark.parametrize("form", ["frame", "csv", "parquet", "jsonl", "xlsx", "words"])
def test_repeats_are_found_in_any_format_under_any_name(form, tmp_path):
    table = data = repeated()
    if form == "words":
        data = table.assign(Probe=table.Probe.map("k{}".format))
    elif form != "frame":
        data = tmp_path / f"table.{form}"
        write = {"csv": table.to_csv, "parquet": table.to_parquet, "xlsx": table.to_excel}.get(form)
        write(data, index=False) if write else table.to_json(data, orient="records", lines=True)
    found = audit(data, "y", score="p").data
    assert (found.cluster, found.cluster_choice, found.sampling.units) == ("Probe", "repeats", 60)


def test_rows_that_a_join_has_copied_need_no_id():
    truth, score = calibrated(300)
    once, thrice = (audit(truth=np.tile(truth, n), score=np.tile(score, n)) for n in (1, 3))
    assert (thrice.data.cluster_choice, thrice.data.sampling.units) == ("copies", 300)
    assert thrice.estimate("brier").ends == pytest.approx(once.estimate("brier").ends, abs=0.003)


@pytest.mark.parametrize("name", ["patient_id", "kid"])
def test_many_small_groups_that_err_together_are_resampled_together(name):
    rng = np.random.default_rng(0)
    group, noise = shared_noise(rng, 1500, 300, 0.5)
    table = pd.DataFrame({"y": (y := rng.normal(0, 3, 1500)), "p": y + noise, name: group})
    found, given = audit(table, "y", pred="p"), audit(table, "y", pred="p", cluster=name)
    assert found.data.cluster == name
    assert found.estimate("rmse").ends == pytest.approx(given.estimate("rmse").ends, rel=0.01)
    refused = audit(table, "y", pred="p", cluster="none", require="rmse<2")
    assert (refused.data.sampling.unit, refused.verdict) == ("rows", "pass")


def test_a_site_keeps_its_rows_and_gets_the_interval_for_new_sites():
    rng = np.random.default_rng(0)
    site = rng.integers(15, size=3000)
    y = rng.normal(0, 3, 3000)
    table = pd.DataFrame({"y": y, "p": y + rng.normal(0, rng.lognormal(0, 0.4, 15)[site]), "hospital": site})
    result, by_site = audit(table, "y", pred="p"), audit(table, "y", pred="p", cluster="hospital")
    assert result.data.sampling.unit == "rows" and finding(result, "dependent-rows").severity == "note"
    assert result.data.repeated_ids[0].for_new_groups.ends == pytest.approx(
        by_site.estimate("rmse").ends, rel=0.1
    )


def test_clusters_that_miss_the_repeats_are_no_pass():
    table = repeated(200).assign(fold=np.arange(1000) % 50)
    result = audit(table, "y", score="p", cluster="fold", require="roc_auc>=0.55")
    assert result.verdict == "inconclusive" and "dependent-rows" in result.requirements[0].explanation


def test_a_recipe_never_trains_on_a_repeat_of_a_scored_case():
    rng = np.random.default_rng(0)
    case = np.arange(200).repeat(5)
    features = rng.normal(size=(200, 3))[case] + rng.normal(0, 0.01, (1000, 3))
    table = pd.DataFrame(features, columns=list("abc")).assign(
        y=rng.integers(2, size=200)[case], specimen=case
    )
    result = audit(
        table, "y", estimator=KNeighborsClassifier(1), features="a,b,c", refits=5, metric="accuracy"
    )
    assert result.estimate("accuracy").value < 0.7


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_columns_are_not_taken_for_repeats(seed):
    rng = np.random.default_rng(seed)
    area = rng.integers(500, size=2000)
    score = expit((area - 250) / 12)
    y = 1 * (rng.random(2000) < score)
    table = pd.DataFrame({"y": y, "p": score.round(3), "area": area, "zip": rng.integers(700, size=2000)})
    table = table.assign(label=np.where(y, "yes", "no"), kind=5 * y + rng.integers(5, size=2000))
    assert audit(table, "y", score="p", resamples=50).data.cluster_choice is None
    visits = rng.geometric(0.1, 2000)
    counts = pd.DataFrame({"y": visits, "p": visits + rng.normal(size=2000), "cost": 30 * visits})
    assert audit(counts, "y", pred="p", resamples=50).data.cluster_choice is None


def people(count, rows_each, name):
    rng = np.random.default_rng(0)
    who = np.arange(count).repeat(rows_each)
    table = pd.DataFrame(rng.normal(size=(count, 3))[who], columns=list("abc"))
    table += rng.normal(0, 0.05, table.shape)
    y = rng.normal(size=count)[who] + rng.normal(0, 0.3, len(who))
    return table.assign(y=y, p=rng.normal(0, 0.1, len(who)), **{name: [f"P{i}" for i in who]})


@pytest.mark.parametrize("name", ["USUBJID", "who", "store"])
def test_people_with_many_rows_each_are_kept_together(name):
    assert audit(people(40, 25, name), "y", pred="p").data.cluster == name


def test_many_large_groups_of_unknown_kind_get_the_interval_for_new_ones():
    table = people(60, 60, "who").sample(frac=0.5, random_state=0)
    assert "for new ones" in finding(audit(table, "y", pred="p"), "dependent-rows").message


@pytest.mark.parametrize("role", ["model", "estimator"])
@pytest.mark.parametrize("shares_people", [True, False])
def test_people_on_both_sides_of_a_given_split_are_no_pass(role, shares_people):
    table = people(60, 25, "patient_id")
    is_test = table.index % 3 == 0 if shares_people else table.index < 500
    train, model = table[~is_test], KNeighborsRegressor()
    model.fit(train[list("abc")], train.y)
    options = {role: model, "features": "a,b,c", "refits": 3, "require": "rmse<5"}
    result = audit(train, "y", test=table[is_test], **options)
    assert result.leakage.shared_rows.in_training_clusters == 500 * shares_people
    assert result.verdict == ("inconclusive" if shares_people else "pass")


@pytest.mark.parametrize(("times", "digits"), [(60, 9), (10, 2)])
def test_many_copies_and_copies_of_rounded_scores(times, digits):
    truth, score = calibrated(150)
    result = audit(truth=np.tile(truth, times), score=np.tile(score.round(digits), times))
    assert result.data.sampling.units == 150


def test_copies_of_labels_are_told_by_a_measurement():
    truth, score = calibrated(150)
    table = pd.DataFrame({"y": truth, "label": 1 * (score > 0.5), "x": np.random.default_rng(0).random(150)})
    assert audit(table.loc[table.index.repeat(10)], "y", pred="label").data.sampling.units == 150


def test_a_few_stores_are_sites_though_named_like_an_id():
    result = audit(people(5, 200, "StoreID"), "y", pred="p", require="rmse<3")
    assert (result.data.cluster, result.verdict) == (None, "pass")


@pytest.mark.parametrize("name", ["StoreID", "hospital", "MachineID"])
def test_rows_without_a_value_are_not_counted_among_the_groups(name):
    table = people(5, 200, name)
    whole = audit(table, "y", pred="p")
    result = audit(table.assign(**{name: table[name].mask(np.arange(1000) % 8 == 0)}), "y", pred="p")
    assert result.data.cluster is None and whole.data.cluster is None
    assert [(one.groups, one.marks) for one in result.data.repeated_ids] == [(5, "groups")]


def visits(seed, blank):
    """Twelve rows of each of 150 patients, on nine in ten of whom the model is always right."""
    rng = np.random.default_rng(seed)
    patient = np.arange(150).repeat(12)
    truth, is_right = rng.random(len(patient)) < 0.4, (rng.random(150) < 0.9)[patient]
    ids = pd.Series(patient).map("P{}".format).mask(rng.random(len(patient)) < blank)
    return pd.DataFrame({"y": truth, "label": truth == is_right, "patient": ids})


@pytest.mark.parametrize("blank", [0.3, 0.6, 0.85])
def test_gaps_among_the_ids_earn_no_pass(blank):
    result = audit(table := visits(0, blank), "y", pred="label", require="accuracy>=0.6")
    assert (result.verdict, result.data.without_id.rows) == ("inconclusive", table.patient.isna().sum())
    assert "have none" in finding(result, "dependent-rows").message

    def width(one):
        return np.diff(one.estimate("accuracy").ends)[0]

    needed = width(audit(visits(0, 0), "y", pred="label")) / width(result)
    assert result.data.without_id.design_effect**0.5 == pytest.approx(needed, rel=0.3)


def test_a_few_gaps_among_the_ids_are_told_and_do_no_harm():
    table = visits(0, 0.03)
    result = audit(table, "y", pred="label", require="accuracy>=0.6")
    assert result.verdict == "pass"
    assert f"makes 150 cases. {table.patient.isna().sum()} rows have no “patient”" in scope(result)


def test_an_area_whose_houses_go_together_a_little_marks_no_repeats():
    rng = np.random.default_rng(0)
    group, noise = shared_noise(rng, 3000, 900, 0.15)
    area = rng.choice(9000, 900, replace=False)[group]
    table = pd.DataFrame({"y": (y := rng.normal(0, 3, 3000)), "p": y + noise}).sample(frac=1, random_state=0)
    assert audit(table.assign(area=area[table.index]), "y", pred="p").data.cluster is None
    assert audit(table.assign(kid=group[table.index]), "y", pred="p").data.cluster == "kid"


def test_copies_of_labels_are_told_by_all_the_columns_together():
    truth, score = calibrated(150)
    table = pd.DataFrame(np.random.default_rng(0).integers(9, size=(150, 5)), columns=list("abcde"))
    table = table.assign(y=truth, label=1 * (score > 0.5))
    assert audit(pd.concat([table] * 5), "y", pred="label").data.sampling.units == 150


@pytest.mark.parametrize("is_given", [True, False])
def test_repeats_that_show_only_in_the_errors_are_not_left_on_both_sides(is_given):
    rng = np.random.default_rng(0)
    chick = np.arange(150).repeat(16)
    x = rng.normal(0, 20, 2400)
    table = pd.DataFrame({"x": x, "chick": rng.permutation(150)[chick], "y": x + rng.normal(size=150)[chick]})
    train, test = (table[1::2], table[::2]) if is_given else (table, None)
    result = audit(train, "y", test=test, estimator=LinearRegression(), refits=3, require="r2>0.5")
    assert result.data.cluster == "chick"
    assert result.leakage.shared_rows.in_training_clusters == 1200 * is_given
    assert is_given or result.data.sampling.units < 45


@pytest.mark.parametrize("name", ["family", "family_id"])
@pytest.mark.parametrize(("is_shuffled", "marks"), [(False, "groups"), (True, "sites")])
def test_a_count_is_told_from_codes_by_its_values(name, is_shuffled, marks):
    rng = np.random.default_rng(0)
    size = (rng.geometric(0.15, 4000) - 1) % 16
    truth = rng.normal(50, 10, 4000)
    pred = truth + rng.normal(size=4000) + size % 2
    values = rng.permutation(16)[size] if is_shuffled else size
    data = audit({"y": truth, "p": pred, name: values}, "y", pred="p").data
    assert (data.cluster, data.repeated_ids[0].marks) == (None, marks)
