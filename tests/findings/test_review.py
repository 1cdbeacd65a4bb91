from graphlib import TopologicalSorter

import pytest

from reportgen import InputError
from reportgen.findings.common.review import ALL_RULES, check_waivers, with_findings
from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule
from tests.support.audits import audit, calibrated


@pytest.fixture(scope="module")
def result():
    truth, score = calibrated(100)
    return audit(truth=truth, score={"ours": score})


def rule(code, *concerns, **options):
    raised = [Concern(severity, model, "Message.", "Advice.", "Evidence.") for severity, model in concerns]
    return Rule(code, "Is all well?", "Always.", lambda result: raised, **options)


def codes(result):
    return [finding.code for finding in result.findings]


def test_findings_are_sorted_by_severity_with_the_reviewed_model_first_and_waived_ones_last(result):
    rules = [
        rule("waived", ("critical", "ours")),
        rule("note", ("note", None)),
        rule("theirs", ("warning", "theirs")),
        rule("ours", ("warning", "ours")),
        rule("critical", ("critical", "ours")),
    ]
    reviewed = with_findings(result, {"waived": " Known. "}, rules)
    assert codes(reviewed) == ["critical", "ours", "theirs", "note", "waived"]
    assert [finding.waived for finding in reviewed.findings] == [None] * 4 + ["Known."]


def test_checks_are_fired_passed_skipped_or_not_listed(result):
    def blocked(result):
        raise CannotCheck("No times.")

    rules = [
        rule("a", ("note", None)),
        rule("b"),
        Rule("c", "?", "", blocked),
        rule("d", applies=lambda _: False),
    ]
    checks = [(check.code, check.status, check.reason) for check in with_findings(result, {}, rules).checks]
    assert checks == [("a", "fired", None), ("b", "passed", None), ("c", "skipped", "No times.")]


@pytest.mark.parametrize(
    ("cause", "hidden"),
    [
        (("critical", "ours"), True),
        (("warning", None), True),
        (("warning", "theirs"), False),
        (("note", "ours"), False),
    ],
)
def test_one_cause_gives_one_finding(result, cause, hidden):
    rules = [rule("effect", ("warning", "ours"), explained_by=("cause",)), rule("cause", cause)]
    reviewed = with_findings(result, {}, rules)
    assert ("effect" not in codes(reviewed)) == hidden
    assert reviewed.checks[0].status == ("explained" if hidden else "fired")


def test_waiving_a_cause_brings_no_new_finding(result):
    rules = [
        rule("effect", ("critical", "ours"), explained_by=("cause",)),
        rule("cause", ("warning", "ours")),
    ]
    assert codes(with_findings(result, {"cause": "Known."}, rules)) == ["cause"]


def test_codes_are_distinct_and_causes_exist_without_a_cycle():
    causes = {rule.code: rule.explained_by for rule in ALL_RULES}
    assert len(causes) == len(ALL_RULES)
    assert set(TopologicalSorter(causes).static_order()) == set(causes)


def test_a_rule_that_does_not_apply_leaves_no_trace(result):
    idle = rule("new", ("critical", "ours"), applies=lambda _: False)
    assert with_findings(result, {}, [idle, *ALL_RULES]) == with_findings(result, {})


def test_checks_run_in_order_of_priority():
    priorities = [rule.priority for rule in ALL_RULES]
    assert priorities == sorted(priorities)
    assert set(priorities) == set(Priority)


def test_bad_waivers_are_all_refused_at_once():
    check_waivers({"few-rows": "A pilot."})
    with pytest.raises(
        InputError, match=r"(?s)Did you mean 'miscalibrated'.*few-rows needs a written reason.*codes are"
    ):
        check_waivers({"miscalibration": "Ranks only.", "few-rows": " ", "zzz": "Because."})


def test_a_sound_model_passes_every_check():
    truth, score = calibrated(2000)
    result = audit(truth=truth, score=score)
    assert result.findings == []
    assert {check.status for check in result.checks} == {"passed"}
