"""Records of item scores, such as a language model's marks on a benchmark."""

from typing import Literal

from reportgen.result.base import Interval, Outcome, Part, Record


class SolvedApart(Record):
    """Items that one of two systems solves and the other does not."""

    against: str
    only_reviewed: int
    only_other: int


class Teamwork(Interval):
    """The mean score of several systems used together."""

    way: Literal["vote", "routing", "hindsight"]
    members: list[str] = []
    column: str | None = None
    """By whose value the items are routed."""
    gain: Interval
    """Over the best single system."""
    outcome: Outcome | None


class Items(Record):
    is_right_or_wrong: bool
    samples: tuple[int, int]
    """The fewest and the most that an item has."""
    sampling_share: float | None = None
    """Of the variance of the reviewed system's score; the rest comes from which items were chosen."""
    solved_by_none: int | None = None
    """In any sample."""
    solved_by_all: int | None = None
    """In every sample."""
    apart: list[SolvedApart] = []
    teamwork: list[Teamwork] = []


class ItemsPart(Part):
    items: Items | None = None
