from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest

import reportgen
from tests.support.commands import ROOT

pytestmark = pytest.mark.usefixtures("folder")


def log(items=80, samples=6, leads=(1, 0, -1), seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.MultiIndex.from_product(
        [list("abc")[: len(leads)], range(items), range(samples)], names=["system", "item", "turn"]
    ).to_frame(index=False)
    odds = rng.normal(0, 2, items)[rows.item] + np.repeat(leads, items * samples)
    return rows.assign(
        mark=1 * (rng.random(len(rows)) < expit(odds)), topic=np.where(rows.item % 2, "odd", "even")
    )


def audit(table, **options):
    return reportgen.audit(table, **{"item_score": "mark", "model_column": "system", "id": "item"} | options)


def test_the_harness_logs_work_with_one_command(command):
    logs = ROOT / "tests/cases/tables/samples_*.jsonl"
    options = ["--item-score", "exact_match", "--model-column", "file", "--id", "doc_id"]
    assert command("audit", logs, *options, "--out", "r.json", "--out", "r.html").status == 0
    assert [one.value for one in reportgen.load("r.json").ranking] == pytest.approx([0.875, 0.525])
    assert "Question" not in Path("r.json").read_text() + Path("r.html").read_text(encoding="utf-8")


def test_right_or_wrong_has_wilsons_interval_and_the_discordant_counts(case):
    result = case("right_or_wrong.csv --item-score a --item-score b").result
    assert result.estimate("mean_score").ends == pytest.approx(
        binomtest(35, 40).proportion_ci(method="wilson")
    )
    assert [(one.only_reviewed, one.only_other) for one in result.items.apart] == [(16, 2)]
    assert (result.items.solved_by_none, result.items.solved_by_all) == (3, 19)
    assert not result.baselines and result.comparisons[0].outcome == "better"


def test_items_count_alike_however_many_samples_they_have():
    table = log().query("turn < 4 or item < 20")
    report = audit(table, metric=["mean_score", "pass@3"])
    own = table[table.system == "a"].groupby("item").mark.agg(["sum", "size"])
    assert report.rows == 80 and report.estimate("mean_score").value == pytest.approx(
        (own["sum"] / own["size"]).mean()
    )
    published = np.mean([1 - comb(n - c, 3) / comb(n, 3) for c, n in own.to_numpy()])
    assert report.estimate("pass_at_3").value == pytest.approx(published)


def test_copies_of_a_sample_do_not_narrow_the_interval():
    once = log(items=300, samples=1)
    one, many = (audit(table).estimate("mean_score") for table in (once, pd.concat([once] * 10)))
    assert many.ends == pytest.approx(one.ends, abs=0.005)


def test_the_variance_is_split_as_it_was_made():
    rng = np.random.default_rng(0)
    marks = rng.normal(size=(4000, 1)) + rng.normal(0, 2, (4000, 4))
    assert reportgen.audit(item_score=marks).result.items.sampling_share == pytest.approx(0.5, abs=0.04)


def test_routing_gains_only_where_systems_have_their_own_topics():
    table = log(400, 1, leads=(0, 0))
    assert audit(table, by="topic").result.items.teamwork[0].outcome != "better"
    table["mark"] |= (table.system == "a") == (table.topic == "odd")
    routed = audit(table, by="topic").result.items.teamwork[0]
    assert (routed.way, routed.value, routed.outcome) == ("routing", 1, "better")


def test_a_topic_that_is_hard_for_every_system_is_no_fault_of_one():
    table = log(600, 1, leads=(0, 0, 0))
    for systems, severity in ((list("abc"), "note"), (["a"], "warning")):
        marked = table.assign(mark=table.mark.mask(table.system.isin(systems) & (table.item % 4 == 1), 0))
        assert [f.severity for f in audit(marked, by="topic").findings if f.code == "weak-slice"] == [
            severity
        ]


def test_lower_is_better_turns_the_ranking_round():
    assert [one.model for one in audit(log(), lower_is_better=True).ranking] == list("cba")


@pytest.mark.parametrize("words", [("I", "C"), (False, True), ("fail", "pass")])
def test_marks_may_be_words(words):
    table = log()
    assert audit(table.assign(mark=np.array(words)[table.mark])).estimates == audit(table).estimates


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"filter": lambda t: t.turn % 2}, {}, "several filters"),
        ({"filter": lambda t: t.turn % 2, "doc_id": lambda t: t.item}, {"id": None}, "several filters"),
        ({"doc_hash": lambda t: t.system + t.item.astype(str)}, {}, "different questions"),
        ({"mark": lambda t: t.mark.mask(t.turn == 0)}, {}, "may be the failures"),
        ({}, {"by": "turn"}, "another sample of the same item"),
        ({}, {"metric": "pass_at_7"}, "at least that many samples"),
        ({}, {"truth": "topic"}, "does not apply to item scores"),
        ({}, {"metric": "accuracy"}, "Choose from mean_score"),
    ],
)
def test_what_does_not_fit_is_refused(change, options, words):
    with pytest.raises(reportgen.InputError, match=words):
        audit(log().assign(**change), **options)


def test_a_pass_must_stand_if_the_unmarked_items_were_failures():
    marks = np.r_[np.ones(225), np.zeros(76), np.full(15, np.nan)]
    verdicts = [
        reportgen.audit(item_score=marks, require=f"mean_score >= {bound}").verdict for bound in (0.69, 0.6)
    ]
    assert verdicts == ["inconclusive", "pass"]


def test_logs_in_a_folder_for_each_model_take_its_name():
    for second, (name, rows) in enumerate(log(samples=1).groupby("system")):
        Path(name).mkdir()
        rows[["item", "mark"]].to_csv(f"{name}/samples_gsm8k_2025-01-02T10-00-0{second}.csv", index=False)
    assert [model.name for model in audit("*/samples_*.csv", model_column="file").models] == list("abc")
