"""Records of the search for weak slices."""

from reportgen.result.base import Interval, Part, Record
from reportgen.result.scores import Slice


class FoundSlice(Interval):
    """A weak slice from --search. The value and the interval allow for its having been searched for."""

    conditions: list[Slice]
    """Its rows meet all of these."""
    n: int
    metric: str
    apparent: float
    """This is the value before the correction for the search."""
    outside: float
    """The other rows have this score."""
    expected: float
    """Rows with the same predictions have this score in general."""
    is_unexpected: bool
    """The slice is clearly worse than `expected` too."""
    events: int | None = None
    expected_events: float | None = None


class Search(Record):
    """Where the search for weak slices looked, and what it could have missed."""

    columns: list[str]
    left_out: dict[str, str] = {}
    """For each column that was not searched, this has the reason."""
    candidates: int
    """This many slices were tried."""
    could_miss: float | None = None
    """In a slice of a twentieth of the rows, an error up to this many times the usual one could go unseen."""


class SearchPart(Part):
    """The result's fields on the search for weak slices."""

    search: Search | None = None
    found_slices: list[FoundSlice] = []
