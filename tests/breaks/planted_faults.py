"""An audit with the fault that the rule on broken inputs looks for."""

from tests.support.monitoring import applicants, run


def a_zeroed_input():
    return run(applicants(1).assign(age=0), reference=applicants(0), watch="age", history=None)


FAULTS = {"broken-input": a_zeroed_input}
