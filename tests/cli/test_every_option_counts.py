"""An option acts, stops the audit, or is said to have had no effect. The first model given is reviewed."""

from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.support.commands import AUDIT, predictions

TABLE = predictions(rows=200).assign(
    flag=lambda t: (t.risk > 0.5).astype(int),
    amount=lambda t: 10 * t.risk + t.old,
    guess=lambda t: 10 * t.risk,
    high=lambda t: 10 * t.risk + 1,
    kind=lambda t: t.risk.map(lambda risk: "abc"[int(3 * risk)]),
    kind_guess=lambda t: t.old.map(lambda risk: "abc"[int(3 * risk)]),
)
AUDITS = {
    "scores": {"truth": "outcome", "score": "risk"},
    "labels": {"truth": "outcome", "pred": "flag"},
    "numbers": {"truth": "amount", "pred": "guess"},
    "classes": {"truth": "kind", "pred": "kind_guess"},
    "marks": {"item_score": "risk"},
    "ranges": {"truth": "amount", "quantile": {0.1: "guess", 0.9: "high"}},
}
OPTIONS = {
    "where": "region!=west",
    "positive": "0",
    "drop_truth": "7",
    "sheet": "March",
    "encoding": "cp1252",
    "score_type": "rank",
    "threshold": 0.3,
    "features": "old",
    "trust": "x.Y",
    "allow_pickle": True,
    "refits": 5,
    "holdout": 0,
    "subsample": True,
    "time_budget": 60,
    "cost": "fn=2,fp=1",
    "watch": "old",
    "grade": "region",
    "events": "defaults",
    "waive": "leaking-feature=known",
}


@pytest.mark.parametrize("audit", AUDITS)
def test_no_option_is_accepted_in_silence(audit):
    def told(**options):
        report = reportgen.audit(TABLE, resamples=20, **AUDITS[audit], **options)
        return str(report), report.estimates

    plain, silent = told(), []
    for option, value in OPTIONS.items():
        try:
            if told(**{option: value}) == plain:
                silent.append(option)
        except reportgen.InputError:
            pass
    assert silent == []


def test_options_that_act_are_not_called_unused():
    report = reportgen.audit(
        TABLE,
        "outcome",
        estimator=LogisticRegression(),
        features="risk",
        where="old>0.1",
        threshold=0.4,
        refits=3,
        holdout=0.5,
        resamples=20,
        events="defaults",
        allow_pickle=False,
    )
    assert report.unused_options == []


def test_page_one_tells_a_condition_that_acts_from_one_that_does_not():
    report = reportgen.audit(TABLE, **AUDITS["scores"], where=["region=north", "region!=nrth"], resamples=20)
    told = " ".join(str(report).split())
    assert "Only rows where “region=north” were audited" in told
    assert 'The option “where="region!=nrth"” had no effect: every row meets the condition.' in told


def test_a_test_set_leaves_the_holdout_nothing_to_do():
    options = {"estimator": LogisticRegression(), "features": "risk", "refits": 2, "resamples": 20}
    report = reportgen.audit(TABLE, "outcome", test=predictions(1), holdout=0.5, **options)
    assert [one.option for one in report.unused_options] == ["holdout"]


FITTED = LogisticRegression().fit(TABLE[["old"]], TABLE.outcome)
MODELS = {
    "score": {"by score": "risk"},
    "pred": {"by pred": "flag"},
    "model": {"by model": FITTED},
    "estimator": {"by estimator": LogisticRegression()},
}


@pytest.mark.parametrize("first", MODELS)
def test_the_first_model_given_is_reviewed_whatever_its_kind(first):
    models = {first: MODELS[first]} | MODELS
    report = reportgen.audit(TABLE, "outcome", **models, features="old", refits=2, resamples=20)
    assert report.reviewed == f"by {first}"


def test_flags_and_settings_files_keep_the_order_too(command):
    predictions().assign(flag=lambda t: (t.old > 0.5).astype(int)).to_csv("data.csv", index=False)
    flags = (*AUDIT[1:4], "--pred", "rule=flag", "--score", "new=risk", *AUDIT[6:], "--out", "r.json")

    def reviewed(*arguments):
        assert command(*arguments).status == 0
        return reportgen.load("r.json").reviewed

    assert reviewed("audit", *flags) == "rule"
    Path("audit.toml").write_text(command("init", *flags).out, encoding="utf-8")
    assert reviewed("run") == "rule"
    assert reviewed("run", "--pred", "other=flag") == "other"
