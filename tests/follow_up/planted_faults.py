"""An audit with the fault that each rule on follow-up looks for."""

from tests.follow_up.patients import audit, patients


def a_horizon_that_few_reach():
    return audit(patients(longest=5.05), metric="roc_auc", require="roc_auc >= 0.2")


def years_against_months():
    table = patients()
    return audit(table.assign(years=12 * table["years"]), metric="roc_auc")


FAULTS = {"short-follow-up": a_horizon_that_few_reach, "doubtful-horizon": years_against_months}
