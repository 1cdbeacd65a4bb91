"""Watched columns that break as a data feed does, and those that only move as a population does."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.render.page_one.page import page_one
from reportgen.result.audit import Result
from tests.render.reading import Page
from tests.support.monitoring import alarms, applicants, history_page, run

pytestmark = pytest.mark.usefixtures("folder")

QUICK = {"resamples": 100, "metric": "roc_auc", "waive": "few-resamples=For speed.", "cluster": "none"}


def loans(seed, **options):
    """The fee is zero in a third of the rows, and the plan "c" never has a deposit."""
    table, rng = applicants(seed, 900, **options), np.random.default_rng([seed, 2])
    fee = rng.lognormal(2, 0.5, 900) * (rng.random(900) < 2 / 3)
    deposit = rng.lognormal(5, 1, 900) * (table.plan != "c")
    return table.assign(fee=fee, deposit=deposit, site=rng.choice(["n", "s", "e", "w"], 900))


@pytest.fixture(scope="module")
def reference():
    return watched(loans(0), None).result


def watched(table, reference, **options):
    plain = {"watch": "age,plan,fee,deposit", "by": "site", "history": None}
    return run(table, reference=reference, **QUICK | plain | options)


def unlabelled(**changes):
    return loans(1).drop(columns="y").assign(**changes)


BREAKS = {
    "zeroed": ("age", "constant", None, lambda t: 0),
    "emptied": ("plan", "empty", None, lambda t: None),
    "a quarter emptied": ("age", "empty", None, lambda t: t.age.mask(t.index % 4 == 0)),
    "a default value": ("age", "piled", None, lambda t: t.age.mask(t.index % 4 == 0, -999)),
    "cents": ("fee", "rescaled", None, lambda t: t.fee * 100),
    "pounds": ("fee", "rescaled", None, lambda t: t.fee * 2.2),
    "capitals": ("plan", "renamed", None, lambda t: t.plan.str.upper()),
    "another name": ("plan", "renamed", None, lambda t: t.plan.replace("a", "basic")),
    "zeroed at a site": ("fee", "constant", "n", lambda t: t.fee.mask(t.site == "n", 0)),
    "emptied in a plan": ("age", "empty", "b", lambda t: t.age.mask(t.plan == "b")),
    "months at a site": ("age", "rescaled", "s", lambda t: t.age.mask(t.site == "s", t.age * 12)),
}


@pytest.mark.parametrize("name", BREAKS)
def test_each_kind_of_break_is_named_first_without_labels(reference, name):
    column, kind, where, change = BREAKS[name]
    report = watched(unlabelled(**{column: change}), reference)
    (found,) = report.breaks
    assert (found.column, found.kind, found.slice and found.slice.value) == (column, kind, where)
    assert report.findings[0].code == "broken-input" and f"“{column}”" in report.findings[0].message


@pytest.mark.parametrize("is_broken", [True, False])
def test_page_one_advises_no_work_on_the_model_while_an_input_is_broken(reference, is_broken):
    table = loans(1).assign(p=lambda t: t.p / 3, age=lambda t: 0 if is_broken else t.age)
    report = watched(table, reference)
    assert "miscalibrated" in alarms(report)
    actions = " ".join(page_one(report.result).actions)
    assert ("Do not change the model" in actions, "recalibrated" in actions) == (is_broken, not is_broken)


@pytest.mark.parametrize(
    "changes",
    [
        {"age": lambda t: t.age + 20},
        {"fee": lambda t: t.fee / 3, "deposit": lambda t: t.deposit / 1.6},
        {"plan": lambda t: t.plan.mask(t.index % 4 == 0, "new")},
    ],
)
def test_a_population_that_moves_is_no_break(reference, changes):
    report = watched(unlabelled(**changes), reference, require="no broken-input")
    assert not report.breaks and report.verdict == "pass"


def test_a_column_that_the_user_narrows_is_no_break(reference):
    assert not watched(unlabelled(), reference, where="plan=c").breaks


def test_a_break_leads_page_one_and_excuses_nothing(reference):
    """The scores lose their spread and stay calibrated, as if the cases had grown alike."""
    today = loans(1).assign(age=0.0, p=lambda t: 0.2 + (t.p - 0.2) / 20)
    today["y"] = 1 * (np.random.default_rng(0).random(900) < today.p)
    report = watched(today, reference, require=["no performance-drop", "no population-shift"])
    assert [each.verdict for each in report.requirements] == ["fail", "fail"]
    assert "population-shift" not in alarms(report) and report.expected[0].unreliable
    assert report.since_reference.changes[0].population is None
    assert "Verdict: FAIL. The input “age” seems broken." in " ".join(str(report).split())
    report.save("a.json")
    reportgen.load("a.json").save("a.html")
    assert "Broken inputs" in Page(Path("a.html").read_text(encoding="utf-8")).text


def test_a_table_as_the_reference_has_its_slices_if_it_can():
    today = unlabelled(fee=lambda t: t.fee.mask(t.site == "n", 0), age=lambda t: t.age.mask(t.site == "s", 0))
    found = {one.column: one.slice.value for one in watched(today, loans(0)).breaks}
    assert found == {"fee": "n", "age": "s"}
    (found,) = watched(today, loans(0).drop(columns="site"), watch="age").breaks
    assert found.slice.value == "s"


@pytest.mark.parametrize("name", ["zeroed", "emptied", "another name"])
def test_a_result_of_an_older_format_still_shows_a_break(reference, name):
    stored = reference.model_dump(exclude={"column_summaries": True, "profile": {"strata"}})
    column, kind, _where, change = BREAKS[name]
    old = Result.model_validate(stored | {"schema_version": 5})
    (found,) = watched(unlabelled(**{column: change}), old).breaks
    assert (found.column, found.kind) == (column, kind)


def test_counted_rows_give_the_summaries_of_their_rows(monkeypatch):
    monkeypatch.setattr("reportgen.inputs.shapes.counts.MOST_REPEATED", 0)
    table = loans(0)[["y", "p", "age", "plan"]].round({"p": 1, "age": 0})
    options = QUICK | {"watch": "age,plan", "history": None}
    counted = run(table.value_counts().reset_index(name="n"), count="n", **options)
    assert counted.column_summaries == run(table, **options).column_summaries


def test_a_broken_run_is_reported_while_it_lasts_and_never_becomes_the_standard(command):
    options = QUICK | {"watch": "age", "require": "no performance-drop"}
    tables = [loans(0), *(loans(seed, noise=3).assign(age=0) for seed in (1, 2))]
    _sound, first, second = (run(table, **options) for table in tables)
    assert first.breaks[0].is_new and not second.breaks[0].is_new
    page = history_page(command)
    assert "The input “age” seems broken." in page and "Mend the feed of “age”" in page
    assert page.count("a drop in ROC AUC") == 3 and "since it does not meet" in page
    assert "PSI of “age”" in Path("h.html").read_text(encoding="utf-8")
    repaired = run(loans(3), **options)
    assert repaired.verdict == "pass" and not {"broken-input", "population-shift"} & alarms(repaired)


def test_the_shift_that_is_new_leads_and_then_the_one_that_accounts_for_the_loss():
    def month(seed, warmer=0.0, harder=0.0):
        rng = np.random.default_rng(seed)
        load, p = rng.normal(harder, 1, 1000), rng.normal(10, 2, 1000)
        y = p + rng.normal(0, np.exp(load / 2))
        return pd.DataFrame({"y": y, "p": p, "load": load, "temp": rng.normal(warmer, 1, 1000)})

    def leading(table, **options):
        report = run(table, pred="p", watch="temp,load", **QUICK | {"metric": "mae"} | options)
        return next((one.message for one in report.findings if one.code == "population-shift"), None)

    message = leading(month(1, 1.5, 0.7), reference=month(0), history=None)
    assert message.startswith("The cases have changed: “load”") and "of the model's error" in message
    *_, message = map(leading, (month(0), month(1, 0, 0.9), month(2, 0.6, 1.1)))
    assert message.startswith("The cases have changed: “temp”")


def test_a_few_hidden_rows_do_not_make_a_small_run_look_broken(reference):
    """21 of 30 rows on one side were stored as all of them."""
    small = unlabelled()[:30]
    is_most = np.arange(30) < 21
    assert not watched(small.assign(fee=small.fee.mask(is_most, 0).mask(~is_most, 7)), reference).breaks
    report = watched(small.assign(age=small.age.mask(is_most)), reference)
    assert "is empty in at least 70% of the rows, against at most 1% before" in report.findings[0].message
    assert "in nearly all" in watched(small.assign(age=0), reference).findings[0].message


def test_the_gaps_that_a_small_reference_hides_are_allowed_for():
    before = loans(0)[:40].assign(age=lambda t: t.age.mask(t.index < 9))
    assert not watched(unlabelled(age=lambda t: t.age.mask(t.index % 5 < 2)), before).breaks


@pytest.mark.parametrize(
    ("is_set", "is_broken"),
    [
        pytest.param(lambda day: (day // 30) % 3 == 2, False, id="a season"),
        pytest.param(lambda day: day % 7 > 4, True, id="weekends"),
        pytest.param(lambda day: (day < 45) & (day % 2 == 0), True, id="it stopped in the last run"),
    ],
)
def test_a_constant_flag_is_no_break_if_it_had_such_a_spell_before(is_set, is_broken):
    day = np.arange(900) // 10
    before = loans(0).assign(day=day, flag=1 * is_set(day))
    today = unlabelled(day=100 + day // 3, flag=0)
    assert bool(watched(today, before, watch="flag,plan", time="day").breaks) == is_broken
