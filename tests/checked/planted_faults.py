"""An audit with the fault that the rule on checked items looks for."""

import numpy as np

import reportgen


def marks(seed=0, items=2000, checks=150):
    """Returns the marks of a judge that passes 0.71 where people pass 0.60, and people's on the first few."""
    rng = np.random.default_rng(seed)
    people = rng.random(items) < 0.6
    judge = rng.random(items) < np.where(people, 0.97, 0.32)
    return 1.0 * judge, np.where(np.arange(items) < checks, people, np.nan)


def only_failures_were_checked():
    judge, people = marks(checks=500)
    checked = np.where(judge == 0, people, np.nan)
    return reportgen.audit(item_score=judge, checked=checked, require="mean_score < 0.5", resamples=100)


FAULTS = {"checks-not-random": only_failures_were_checked}
