"""Every rule has a planted fault, and warns of it.

The study in benchmarks/findings.py plants those of some topics, and test_study.py runs them. Any other
topic with rules has a `tests/TOPIC/planted_faults.py`, whose `FAULTS` gives for each code a function that
returns a report with that fault. The function runs in an empty folder.
"""

from importlib import import_module

import pytest

from benchmarks.findings import FAULTS as STUDIED_FAULTS
from reportgen.result.topics import topics_in
from tests.support.commands import ROOT

RULES_BY_TOPIC = {topic: module.RULES for topic, module in topics_in("reportgen.findings").items()}
FAULTS_BY_TOPIC = {
    file.parent.name: import_module(f"tests.{file.parent.name}.planted_faults").FAULTS
    for file in sorted(ROOT.glob("tests/*/planted_faults.py"))
}
FAULTS = {code: audit for faults in FAULTS_BY_TOPIC.values() for code, audit in faults.items()}


@pytest.mark.parametrize("topic", RULES_BY_TOPIC)
def test_every_rule_has_a_planted_fault(topic):
    codes = {rule.code for rule in RULES_BY_TOPIC[topic]}
    studied = codes & {fault.code for fault in STUDIED_FAULTS}
    assert codes == (studied or set(FAULTS_BY_TOPIC.get(topic, ())))


@pytest.mark.parametrize("code", FAULTS)
def test_a_planted_fault_is_warned_of_in_whole_sentences(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    findings = FAULTS[code]().findings
    assert code in {finding.code for finding in findings if finding.severity != "note"}
    for finding in findings:
        for text in (finding.message, finding.advice, finding.evidence):
            assert text.endswith(".") and "None" not in text
