"""What the tables on item scores should hold, and an audit that prints them."""

import numpy as np

import reportgen
from tests.tables.expected import rows_of

ROWS = 600


def items():
    rng = np.random.default_rng(5)
    ease = rng.normal(1, 1, ROWS)
    marks = {
        name: 1 * (ease - lag > rng.normal(size=ROWS)) for name, lag in (("a", 0), ("b", 0.3), ("c", 0.6))
    }
    return reportgen.audit(item_score=marks, resamples=100, quiet=True)


AUDITS = [items]


@rows_of("items", "teamwork")
def teamwork(result):
    return [[..., team, team.gain] for team in result.items.teamwork]


@rows_of("items", "solved_apart")
def solved_apart(result):
    return [[pair.against, pair.only_reviewed, pair.only_other] for pair in result.items.apart]
