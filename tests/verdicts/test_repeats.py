"""Repeats of a case are found by how they repeat; a site or a feature is not taken for them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.findings import shared_noise
from tests.analysis.audits import audit, calibrated, finding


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
