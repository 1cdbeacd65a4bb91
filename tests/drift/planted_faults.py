"""An audit with the fault that each rule on drift looks for."""

from tests.support.monitoring import applicants, run


def only_the_riskier_half():
    run(applicants(0))
    today = applicants(1)
    return run(today[today.p > today.p.median()])


def no_outcomes_for_the_riskier_half():
    today = applicants(1)
    return run(today.assign(y=today.y.mask(today.p > today.p.median())))


FAULTS = {"population-shift": only_the_riskier_half, "pending-labels": no_outcomes_for_the_riskier_half}
