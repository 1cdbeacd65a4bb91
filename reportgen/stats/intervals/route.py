"""Lets a statistic bring its own method for intervals. `auto` uses general ones for any that does not."""

from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.resampling.bootstrap import Bootstrap, Draws
from reportgen.stats.resampling.statistic import Statistic


class Route:
    """A mixin whose methods a statistic overrides where it knows better than the general methods.

    For a difference between two models, the statistic of the first side is asked, and `draws` is the
    difference.
    """

    rests_on_spread = False
    """Its interval comes from how the rows differ alone, so a handful of rows cannot give one."""

    def at_any_size(self, draws: Draws, tail: float) -> Ends | None:
        """Returns ends that beat BCa however large the sample is, or None. Not asked of a difference."""
        return None

    def is_rich(self) -> bool:
        """Returns whether BCa covers on these rows, given enough informative units."""
        return True

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends | None:
        """Returns the ends for a sample too thin for BCa, or None to leave it to a general method."""
        return None

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        """Returns the ends widened for what the sample may lack. `level` is z over the z of 95%."""
        return ends

    def is_pinned(self, rounding: float) -> bool:
        """Returns whether an interval without width can be honest."""
        return False

    def is_constant_by_construction(self) -> bool:
        """Returns whether every row has the same value by design, so that any other rows would too."""
        return False

    def why_it_may_flatter(self) -> str | None:
        """Returns why these rows may lack the model's worst cases, or None. Not asked of a difference."""
        return None

    def doubt(self) -> str | None:
        """Returns why no interval can be trusted on these rows, or None."""
        return None

    def doubt_on(self, bootstrap: Bootstrap) -> str | None:
        """Returns why no interval can be trusted under this way of resampling, or None."""
        return None

    def fixed_share(self) -> float | None:
        """Returns the share of the variance that more rows alone would leave, if there is any such."""
        return None

    def doubt_when_thin(self) -> str | None:
        """Returns a reason for doubt that holds only where few units are informative, or None."""
        return None


def route_of(statistic: Statistic) -> Route:
    """Returns the statistic itself if it is a `Route`, and otherwise one with the defaults."""
    return statistic if isinstance(statistic, Route) else Route()
