"""A weak slice's figures are what its sentence calls them."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import reportgen
from tests.support.audits import finding


def numbers_in(pattern, text):
    return [float(number) for number in re.search(pattern, text).groups()]


def with_a_weak_site(sites):
    """Returns rows whose score is noise at site a. The sites differ in risk, so pooling raises the AUC."""
    rng = np.random.default_rng(0)
    place, x, noise = np.arange(3000) % sites, rng.normal(size=3000), rng.normal(size=3000)
    level = 2.0 * (place - place.mean())
    return pd.DataFrame(
        {
            "site": np.array(list("abcd"))[place],
            "ill": rng.random(3000) < expit(level + x),
            "risk": expit(level + np.where(place == 0, noise, x)),
        }
    )


def test_the_mean_of_several_slices_is_not_called_the_score_elsewhere():
    rows = with_a_weak_site(4)
    report = reportgen.audit(rows, "ill", score="risk", by="site", metric="roc_auc", resamples=400)
    message = finding(report, "weak-slice").message
    others = rows[rows.site != "a"]
    mean = np.mean([roc_auc_score(site.ill, site.risk) for _, site in others.groupby("site")])
    assert roc_auc_score(others.ill, others.risk) > mean + 0.05
    assert numbers_in(r"averages (\S+) in the other groups by site", message) == pytest.approx(
        [mean], abs=0.01
    )


def test_the_only_other_slice_is_elsewhere():
    rows = with_a_weak_site(2)
    report = reportgen.audit(rows, "ill", score="risk", by="site", metric="roc_auc", resamples=400)
    other = rows[rows.site == "b"]
    stated = numbers_in(r"and (\S+) elsewhere", finding(report, "weak-slice").message)
    assert stated == pytest.approx([roc_auc_score(other.ill, other.risk)], abs=0.01)
