"""Metrics that use the time at which each event came, and not only whether it came by the horizon."""

import numpy as np

from reportgen.metrics.definition import TWO_CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.rank_metric import FEWEST_OF_A_CLASS
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.statistic import Smooth, Tally, ratio
from reportgen.wording import N_, _


class Concordance(Smooth, Route):
    """Harrell's C up to the horizon: of the pairs in which one row is seen to have the event first, the share
    in which that row has the higher score. A row with a competing event never has it.

    Each row carries the pairs that it is in. A pair has two rows, so the share moves twice as far as theirs.
    """

    undefined = N_("no row is seen to have the event before another")
    is_of_all_rows = True

    def __init__(self, predictions: Predictions, _weight: Floats | None) -> None:
        follow_up = predictions.follow_up
        assert follow_up is not None and predictions.score is not None
        weight, is_event = follow_up.plain_weight, follow_up.is_event
        self.events = follow_up.count(is_event)
        rank = np.unique(predictions.score, return_inverse=True)[1]
        # A row that is censored on the day of another's event has outlasted it.
        time = np.where(follow_up.is_competing, np.inf, follow_up.time)
        turn = 2 * np.unique(time, return_inverse=True)[1] + ~is_event
        events = np.flatnonzero(is_event)
        right, pairs = _earlier_and_higher(turn[events], rank[events], weight[events], turn, rank)
        top = rank.max()
        as_first = _earlier_and_higher(-turn, top - rank, weight, -turn[events], top - rank[events])
        right[events] += as_first[0]
        pairs[events] += as_first[1]
        share = ratio(weight @ right, weight @ pairs)
        super().__init__(
            len(weight),
            follow_up.weight if follow_up.weight is None else weight,
            [Tally(right / len(weight)), Tally(pairs / len(weight))],
            lambda sums: 2 * ratio(*sums.T) - share,
            (0.0, 1.0),
        )

    def doubt(self) -> str | None:
        is_rare = self.events < FEWEST_OF_A_CLASS
        return _("the rarer class has only {n} of the rows", n=self.events) if is_rare else None


def _earlier_and_higher(
    turn: Ints, rank: Ints, weight: Floats, own_turn: Ints, own_rank: Ints
) -> tuple[Floats, Floats]:
    """Returns, for each own turn and rank, the weight of the earlier rows that rank higher, and of them all.

    Equal ranks count half. The rows are split by one bit of their rank at a time, as in a wavelet matrix, and
    `start` and `stop` follow the earlier rows that agree with the own rank so far. That takes n log n steps.
    """
    order = np.argsort(turn, kind="stable")
    rank, weight = rank[order], weight[order]
    start, stop = np.zeros(len(own_turn), dtype=np.intp), np.searchsorted(turn[order], own_turn)
    earlier, higher = np.r_[0.0, weight.cumsum()][stop], np.zeros(len(own_turn))
    for bit in reversed(range(int(max(rank.max(initial=0), own_rank.max(initial=0))).bit_length())):
        is_high, is_own_high = (rank >> bit) & 1 == 1, (own_rank >> bit) & 1 == 1
        highs, high_weight = np.r_[0, is_high.cumsum()], np.r_[0.0, (weight * is_high).cumsum()]
        higher += np.where(is_own_high, 0, high_weight[stop] - high_weight[start])
        start, stop = (
            np.where(is_own_high, highs[end], highs[-1] + end - highs[end]) for end in (start, stop)
        )
        order = np.r_[np.flatnonzero(is_high), np.flatnonzero(~is_high)]
        rank, weight = rank[order], weight[order]
    running = np.r_[0.0, weight.cumsum()]
    return higher + (running[stop] - running[start]) / 2, earlier


C_INDEX = Definition(
    name="c_index",
    label=N_("C-index"),
    plain=N_("How often, of two {cases}, it ranks higher the one whose event comes first"),
    better="higher",
    limits=(0, 1),
    tasks=TWO_CLASSES,
    default_tasks=(),
    needs="scores",
    needs_follow_up=True,
    formula=Concordance,
    baseline=lambda truths: truths.at_random(0.5),
    no_information=lambda fit, share: 0.5,
    other_names=("concordance", "concordance_index", "harrell_c", "cindex"),
    gains_from_pooling=True,
)

METRICS = (C_INDEX,)
