"""Where the rule on a shift over time draws its line."""

import numpy as np

from tests.support.audits import audit, finding, with_accuracy


def test_a_clear_fall_of_modest_size_is_a_note_not_a_pass():
    late = np.arange(40_000) >= 20_000
    result = audit(**with_accuracy(np.where(late, 0.655, 0.695)), time=2023 + late)
    assert finding(result, "performance-shift").severity == "note"


def test_a_rise_over_time_is_a_note():
    late = np.arange(4000) >= 2000
    found = finding(audit(**with_accuracy(np.where(late, 0.9, 0.7)), time=2023 + late), "performance-shift")
    assert found.severity == "note"
    assert "better from 2024 on" in found.message
