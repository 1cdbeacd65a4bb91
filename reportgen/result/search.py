"""Records of the search for weak slices."""

from reportgen.result.base import Interval, Part, Record
from reportgen.result.scores import Slice


class FoundSlice(Interval):
    """A weak slice from --search. The value and the interval allow for its having been searched for."""

    conditions: list[Slice]
    n: int
    metric: str
    apparent: float
    """The value before that correction."""
    outside: float
    expected: float
    """What rows with the same predictions score in general."""
    is_unexpected: bool
    """It is clearly worse than that too."""
    events: int | None = None
    expected_events: float | None = None


class Search(Record):
    columns: list[str]
    left_out: dict[str, str] = {}
    """Column to reason."""
    candidates: int
    could_miss: float | None = None
    """In a slice of a twentieth of the rows, an error up to this many times the usual one could go unseen."""


class SearchPart(Part):
    search: Search | None = None
    found_slices: list[FoundSlice] = []
