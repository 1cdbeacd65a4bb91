"""Metrics of what acting on a binary model does: how many it flags, what that gains, and what it costs."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.metrics.baselines import Guess, Truths
from reportgen.metrics.confusion import ConfusionMetric, Proportion
from reportgen.metrics.definition import TWO_CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.thresholds import Costs
from reportgen.stats.arrays import Floats
from reportgen.stats.resampling.statistic import ratio
from reportgen.wording import N_


class _Priced(ConfusionMetric):
    """The mean over the rows of an amount that depends on the truth and the decision alone."""

    def __init__(self, predictions: Predictions, weight: Floats | None, amounts: Costs) -> None:
        super().__init__(predictions, weight)
        self.amounts = np.array([amounts.tn, amounts.tp, amounts.fp, amounts.fn])
        self.bounds = (float(self.amounts.min()), float(self.amounts.max()))

    def combine(self, sums: Floats) -> Floats:
        right, true, _predicted = self.split(sums)
        outcomes = np.hstack([right, true - right])  # TN, TP, FP and FN, the order of `amounts`
        return ratio(outcomes @ self.amounts, true.sum(axis=1))


def price_of_a_false_alarm(risk: Floats | float) -> Floats:
    """Returns how many true cases a false alarm costs whoever acts at this risk.

    That is t / (1 − t) for the risk t (Vickers and Elkin 2006).
    """
    return np.asarray(risk / (1 - np.asarray(risk)))


def _net_benefit(predictions: Predictions, weight: Floats | None) -> _Priced:
    """Returns (TP − FP · t / (1 − t)) / n at the model's threshold t (Vickers and Elkin 2006)."""
    assert predictions.threshold is not None
    return _Priced(predictions, weight, Costs(tp=1, fp=-float(price_of_a_false_alarm(predictions.threshold))))


def _selection_rate(predictions: Predictions, weight: Floats | None) -> Proportion:
    """Returns the share of the rows that is flagged, which is known of censored rows too."""
    if predictions.follow_up is not None:
        weight = predictions.follow_up.plain_weight
    rate = Proportion(
        predictions, weight, lambda _, true, predicted: (predicted[:, 1], true.sum(-1)), N_("no rows")
    )
    rate.is_of_all_rows = True
    return rate


_of_decisions = partial(Definition, tasks=TWO_CLASSES, needs="labels", default_tasks=(), baseline=None)

SELECTION_RATE = _of_decisions(
    name="selection_rate",
    label=N_("Selection rate"),
    plain=N_("Share of {cases} that it flags"),
    better=None,
    limits=(0, 1),
    formula=_selection_rate,
)
NET_BENEFIT = _of_decisions(
    name="net_benefit",
    label=N_("Net benefit"),
    plain=N_("{Events} found per row, less weighted false positives"),
    better="higher",
    limits=(None, 1),
    formula=_net_benefit,
    needs_risk_threshold=True,
    is_easily_perfect=True,
)
COST = _of_decisions(
    name="cost",
    label=N_("Cost"),
    plain=N_("Average cost of a row"),
    better="lower",
    limits=(None, None),
    formula=partial(_Priced, amounts=Costs(fn=1, fp=1)),
    needs_costs=True,
    hides_rare_classes=True,
)


def cost_at(costs: Costs) -> Definition:
    """Returns the metric `COST` at the user's prices, with the cheaper constant answer as its baseline."""

    def cheaper_guess(truths: Truths) -> Guess:
        return truths.always(int(truths.shares[1] > costs.break_even))

    least = min(costs.tp, costs.tn)
    formula = partial(_Priced, amounts=costs)
    return replace(COST, formula=formula, baseline=cheaper_guess, limits=(least, None))


METRICS = (SELECTION_RATE, NET_BENEFIT, COST)
