"""Metrics of whether a binary model's probabilities mean what they say."""

from functools import partial

import numpy as np

from reportgen.metrics.definition import TWO_CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.recalibration import Coefficient, Recalibration, log_odds
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.auto import PLENTY
from reportgen.stats.intervals.dependence import design_effect, trust_in
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.intervals.route import Route
from reportgen.stats.intervals.wilson import clopper_pearson
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import Smooth, Tally, ratio
from reportgen.wording import N_


class ObservedOverExpected(Smooth, Route):
    """The number of events divided by the number expected, which is the sum of the probabilities.

    With follow-up, the events are those that the Kaplan-Meier risk implies, and all probabilities count.
    """

    undefined = N_("the model expects no event at all")

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        assert predictions.score is not None
        self.score, self.follow_up, events = predictions.score, predictions.follow_up, predictions.truth
        if self.follow_up is not None and self.follow_up.is_censored.any():
            self.is_of_all_rows, weight = True, self.follow_up.plain_weight
            events = self.follow_up.pseudo_values(events)
            if reason := self.follow_up.why_unknown():
                events, self.undefined = events * np.nan, reason
        tallies = [Tally(events), Tally(self.score)]
        super().__init__(len(predictions), weight, tallies, lambda sums: ratio(*sums.T), (0.0, np.inf))

    def doubt(self) -> str | None:
        return None if self.follow_up is None else self.follow_up.doubt()

    def at_any_size(self, draws: Draws, tail: float) -> Ends:
        """Returns the exact interval of the share of events, divided by the expected share.

        It is computed on as many rows as would give the ratio its measured variance.
        """
        bootstrap, total = draws.bootstrap, self.row_weights.sum()
        rows = bootstrap.effective_rows
        if self.follow_up is not None:
            rows *= self.follow_up.known_share
        observed, expected = self.totals / total
        observed = 1 if observed > 1 - 1e-12 else observed
        measured = 0.0  # the design effect: the share's variance over the binomial one
        if binomial_variance := observed * (1 - observed):
            # A sharp model is seldom surprised, so a thin sample may show less variance than the model's
            # own probabilities imply.
            stated_variance = 0.0
            if draws.informative_units < PLENTY:
                stated_variance = self.row_weights @ (self.score * (1 - self.score)) / total
            by_jackknife = draws.variance * expected**2 * rows / binomial_variance
            measured = max(by_jackknife, min(stated_variance / binomial_variance, 1))
        trust = trust_in(rows * binomial_variance)
        effect = design_effect(
            bootstrap, tail, measured=measured, trust=trust, rows=rows, units=bootstrap.effective_units
        )
        low, high = clopper_pearson(observed, rows / float(effect), tail)
        return Ends(low / expected, high / expected, "exact")


def _slope(predictions: Predictions, weight: Floats | None) -> Coefficient:
    assert predictions.score is not None
    return Recalibration(log_odds(predictions.score), predictions.truth == 1, weight).slope()


_ideally_one = partial(
    Definition,
    better=None,
    perfect=1.0,
    tasks=TWO_CLASSES,
    default_tasks=(),
    needs="probabilities",
    baseline=None,
)

OE_RATIO = _ideally_one(
    name="oe_ratio",
    label=N_("O/E"),
    plain=N_("Observed over expected events"),
    limits=(0, None),
    formula=ObservedOverExpected,
    percent_from=10,
    other_names=("oe", "o/e", "observed_expected"),
)
CALIBRATION_SLOPE = _ideally_one(
    name="calibration_slope",
    label=N_("Calibration slope"),
    plain=N_("Under 1 the probabilities are too extreme; over 1, too moderate"),
    limits=(None, None),
    formula=_slope,
    other_names=("slope",),
)

METRICS = (OE_RATIO, CALIBRATION_SLOPE)
