"""Small tables whose slices were once misjudged. Each goes through the command."""

import pytest
from scipy.stats import poisson

from tests.support.audits import check, finding, severities

OPTIONS = "--truth y --score p"


@pytest.mark.parametrize("line", ["auc_slices.csv --by g", "grades.csv --by grade"])
def test_base_rates_and_bands_of_the_score_raise_no_warning(case, line):
    assert set(severities(case(f"{line} {OPTIONS}").result).values()) <= {"note"}


def test_errors_that_cancel_between_the_sexes_are_found(case):
    result = case(f"subgroup.csv {OPTIONS} --by sex --require 'no miscalibrated'").result
    assert {one.slice.value: one.value for one in result.slice_calibration} == pytest.approx(
        {"F": 1.5, "M": 0.5}
    )
    assert severities(result) == {"slice-miscalibrated": "warning"}
    assert check(result, "miscalibrated").status == "explained" and result.verdict == "inconclusive"


def test_a_low_risk_grade_with_four_times_the_defaults_fails(case):
    done = case(f"ldp.csv {OPTIONS} --by grade --require 'no miscalibrated'")
    result, first = done.result, done.result.slice_calibration[0]
    assert done.status == 3
    assert (first.slice.value, first.events, first.expected_events) == ("A", 40, pytest.approx(10))
    assert (poisson.sf(39, 10 * first.low), poisson.cdf(40, 10 * first.high)) == pytest.approx(
        (0.025, 0.025), rel=0.05
    )
    assert "“A”" in (message := finding(result, "slice-miscalibrated").message) and "“C”" not in message
    assert "weak-slice" not in severities(result)
    assert len(result.calibration.reliability.x) == len(result.slice_calibration)


def test_approvals_and_false_positives_by_sex(case):
    options = "--threshold 0.3 --protected sex=M --favourable unflagged --require 'selection_ratio >= 0.8'"
    done = case(f"fair.csv {OPTIONS} {options}")
    rates = {one.measure: (one.rate.value, one.reference_rate.value) for one in done.result.fairness}
    assert rates["selection_ratio"] == pytest.approx((0.461847, 0.832669), abs=1e-6)
    assert rates["false_positive_gap"] == pytest.approx((0.428125, 0.106409), abs=1e-6)
    assert done.status == 3 and severities(done.result) == {"group-disparity": "warning"}


def test_each_centre_has_an_interval_from_its_own_rows(case):
    clustered, plain = (
        case(f"centres.csv {OPTIONS} --by centre --cluster {c}").result for c in ("centre", "none")
    )
    own, alone = ([e for e in r.estimates if e.slice and e.metric == "roc_auc"] for r in (clustered, plain))
    assert [e.slice.value for e in own] == [str(number) for number in range(101, 114)]
    assert [e.ends for e in own] == [e.ends for e in alone] and all(e.ends for e in own)
    assert {(spread.metric, spread.centres) for spread in clustered.spreads} == {
        ("roc_auc", 13),
        ("oe_ratio", 13),
    }
