"""What the tables on training runs should hold, and an audit that prints them."""

import numpy as np

import reportgen
from tests.tables.expected import rows_of


def two_recipes():
    rng = np.random.default_rng(0)
    truth, shared = rng.normal(size=(2, 200))
    runs = {
        f"{name}{seed}": truth + shared / 2 + rng.normal(0, 0.3, 200) for name in "ab" for seed in range(3)
    }
    return reportgen.audit(truth=truth, pred=runs, runs=["a=a?", "b=b?"], metric="mae", resamples=100)


AUDITS = [two_recipes]


@rows_of("runs", "runs")
def runs(result):
    return [
        [
            group.model,
            len(group.scores),
            ...,
            result.estimate(group.metric, group.model),
            group.averaged,
            group.gain,
        ]
        for group in result.run_groups
    ]


@rows_of("runs", "luck")
def luck(result):
    return [[..., luck.of_rows, luck.of_seeds] for luck in result.luck]
