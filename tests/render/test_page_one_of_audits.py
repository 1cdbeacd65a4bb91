"""Page one of real audits: no sentence contradicts another or its figure."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import reportgen
from reportgen.render.formats.files import render
from reportgen.result.digits import span
from tests.render.reading import Page

NEVER_TOGETHER = [
    (
        "clearly better than the baseline",
        r"barely better|no better than|do not show that the model does better",
    ),
    ("No fault was found", r"Warning|Critical"),
    ("too small to matter. In all", r"model's probabilities are too (high|low)|face value"),
    ("by an amount that matters", r"does worse where"),
    ("Yes. Any lean", r"predictions are too (high|low)"),
    ("Nobody chose a threshold", r"at the default threshold|Recall Share"),
    ("was not looked into", r"where part is"),
]


def loans(seed, rows=None):
    rng = np.random.default_rng(seed)
    rows = rows or rng.choice([60, 400, 5000])
    odds = rng.normal(rng.choice([-3.2, 0]), rng.choice([0.05, 0.3, 1.5]), rows)
    part = rng.choice(list("abc"), rows)
    real = odds + rng.choice([0, 0.8]) * (part == "a") + rng.choice([0, 0.6])
    table = pd.DataFrame(
        {
            "bad": 1 * (rng.random(rows) < expit(real)),
            "risk": expit(odds).round(rng.choice([1, 4])),
            "part": part,
        }
    )
    table.loc[:2, "bad"] = 1
    return table.assign(loss=real + rng.normal(size=rows), guess=odds)


def page_one(report):
    return Page(render(report.result, ".html", summary=True).decode()).text


@pytest.mark.parametrize("seed", range(24))
def test_nothing_is_contradicted_or_said_twice(seed):
    options = {"truth": "loss", "pred": "guess"} if seed % 4 == 0 else {"truth": "bad", "score": "risk"}
    rule = "mae <= 1" if seed % 4 == 0 else "roc_auc >= 0.6"
    report = reportgen.audit(
        loans(seed), by="part" if seed % 3 else None, require=[rule] * (seed % 2), resamples=500, **options
    )
    text = page_one(report)
    assert [pair for pair in NEVER_TOGETHER if pair[0] in text and re.search(pair[1], text)] == []
    headline = report.estimate(report.metrics[0].name)
    assert headline.ends is None or text.count(span(headline)) == 1


def test_the_users_words_are_used_and_the_threshold_is_stated():
    text = page_one(
        reportgen.audit(loans(1, 2000), "bad", score="risk", threshold=0.2, cases="loans", events="defaults")
    )
    assert "2,000 loans" in text and "Share of defaults that it flags" in text and "threshold of 0.2" in text
    assert not re.search(r"\brows?\b|true case", text)


def test_a_default_threshold_that_flags_nobody_does_not_lead():
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-4, 1, 5000))
    text = page_one(reportgen.audit(truth=rng.random(5000) < risk, score=risk))
    assert "Nobody chose a threshold" in text and "Recall" not in text and "Choose a threshold" in text
