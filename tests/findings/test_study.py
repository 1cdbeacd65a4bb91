"""A small part of the findings study."""

import numpy as np
import pytest

from benchmarks.findings import FAULTS, SOUND, alarms, findings_of, with_harmless_slices
from reportgen.findings.common.review import ALL_RULES

# "Interval" is not among these: it is the usual term, and page one explains it.
JARGON = ("ECE", "bootstrap", "jackknife", "variance", "slope", "log loss", "p <")


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.description)
def test_a_planted_fault_is_found_and_told_in_plain_words(fault):
    (findings,) = findings_of(fault.world, fault.description, 6000, audits=1)
    assert fault.code in alarms(findings)
    for finding in findings:
        assert not [word for word in JARGON if word in finding.message + finding.advice]
        assert all(
            text.endswith(".") and "None" not in text
            for text in (finding.message, finding.advice, finding.evidence)
        )


@pytest.mark.slow
def test_sound_models_seldom_raise_an_alarm():
    raised = [
        bool(alarms(findings))
        for name, world in SOUND.items()
        for findings in findings_of(with_harmless_slices(world), name, 500, audits=8)
    ]
    assert np.mean(raised) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(raised))


def test_the_questions_that_page_one_lists_are_in_plain_words():
    words = (*JARGON, "resampl", "refit", "recipe", "slice", "ensemble", "booster", "validation")
    assert not [(rule.code, word) for rule in ALL_RULES for word in words if word in rule.question]
