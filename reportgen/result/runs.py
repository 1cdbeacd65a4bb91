"""Records of training runs, which differ only in their seed and are judged together."""

from reportgen.result.base import Interval, Outcome, Part, Record

TOPICS_OF_ALL_RUNS = frozenset(
    {
        "breaks",
        "case_counts",
        "changes",
        "comparison",
        "data",
        "drift",
        "error_overlap",
        "fairness",
        "folds",
        "intervals",
        "leakage",
        "performance",
        "runs",
        "slices",
        "stability",
        "timeline",
    }
)
"""These topics deal with a group as a whole. Any other shows its first run, and says so."""


class RunGroup(Record):
    """How the runs of one recipe spread, and what averaging their predictions would give."""

    model: str
    metric: str
    scores: list[float]
    """These are the runs' own scores, in the order of `ModelInfo.runs`."""
    deviation: float
    """This is their standard deviation."""
    averaged: Interval | None = None
    """The average of these runs' predictions has this score. No requirement is judged on it."""
    gain: Interval | None = None
    """This is that score less the mean of the runs' own."""
    outcome: Outcome | None = None


class Luck(Record):
    """Where the uncertainty of the reviewed model's score comes from, or that of its lead over a rival."""

    against: str | None
    """This is the rival, or None for the score itself."""
    metric: str
    of_rows: float
    """This standard error comes from the choice of rows, and no number of runs would remove it."""
    of_seeds: float
    """This standard error comes from the seeds, and more runs would remove it."""
    is_open: bool = False
    """The two models cannot be told apart."""
    runs_to_settle: int | None = None
    """About this many runs of each would tell them apart on the same rows, if the gap is as it seems."""
    rows_to_settle: int | None = None
    """So would about this many rows, with the same runs."""


class RunsPart(Part):
    """The result's fields on training runs."""

    run_groups: list[RunGroup] = []
    luck: list[Luck] = []
