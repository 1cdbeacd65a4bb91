"""An audit with the fault that each rule on changes since earlier runs looks for."""

from tests.support.monitoring import applicants, run


def the_same_file_twice():
    run(applicants(0))
    return run(applicants(0))


def shuffled_scores():
    run(applicants(0))
    today = applicants(1)
    return run(today.assign(p=today.p.sample(frac=1, random_state=0).to_numpy()))


FAULTS = {"stale-data": the_same_file_twice, "performance-drop": shuffled_scores}
