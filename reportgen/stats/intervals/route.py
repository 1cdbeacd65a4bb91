"""What a statistic can say about its own interval. One that says nothing gets the general routes."""

from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import Statistic


class Route:
    """Mixed into a statistic. Where `draws` is a difference, the statistic is its first side."""

    rests_on_spread = False
    """Its interval comes from how the rows differ alone, so a handful of rows cannot give one."""

    def at_any_size(self, draws: Draws, tail: float) -> Ends | None:
        """A route that beats BCa however large the sample is. Not asked of a difference."""
        return None

    def is_rich(self) -> bool:
        """Whether BCa covers, given enough informative units."""
        return True

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends | None:
        return None

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        """Allows for what the sample may lack. `level` is 1 at 95% confidence, and grows with it."""
        return ends

    def is_pinned(self, rounding: float) -> bool:
        """Whether an interval without width can be honest."""
        return False

    def is_constant_by_construction(self) -> bool:
        """Whether every row has the same value by design, so that any other rows would have it too."""
        return False

    def why_it_may_flatter(self) -> str | None:
        """Why these rows may well lack the cases on which the model does worst. Not asked of a difference."""
        return None

    def doubt(self) -> str | None:
        """Why no interval can be trusted on these rows."""
        return None

    def doubt_when_thin(self) -> str | None:
        """The same, asked only where few units are informative."""
        return None


def route_of(statistic: Statistic) -> Route:
    return statistic if isinstance(statistic, Route) else Route()
