"""Records of item scores, such as a language model's marks on a benchmark."""

from typing import Literal

from reportgen.result.base import Interval, Outcome, Part, Record


class SolvedApart(Record):
    """The numbers of items that only the reviewed system solves, and that only one rival solves."""

    against: str
    only_reviewed: int
    only_other: int


class Teamwork(Interval):
    """The mean score of several systems used together."""

    way: Literal["vote", "routing", "hindsight"]
    """They vote, or each item goes to one system by its column, or the best answer is picked with
    hindsight."""
    members: list[str] = []
    column: str | None = None
    """Items are routed by their value in this column."""
    gain: Interval
    """This is the score less that of the best single system."""
    outcome: Outcome | None


class Items(Record):
    """What the marks show about the items of a benchmark, beyond each system's mean."""

    is_right_or_wrong: bool
    """Every mark is 0 or 1."""
    is_contest: bool = False
    """The marks are wins, ties and losses against an opponent."""
    samples: tuple[int, int]
    """These are the fewest and the most samples that an item has."""
    sampling_share: float | None = None
    """Sampling the answers causes this share of the variance of the reviewed system's score. The rest comes
    from which items were chosen."""
    solved_by_none: int | None = None
    """No system solves this many items in any sample."""
    solved_by_all: int | None = None
    """Every system solves this many items in every sample."""
    apart: list[SolvedApart] = []
    teamwork: list[Teamwork] = []


class ItemsPart(Part):
    """The result's fields on item scores."""

    items: Items | None = None
