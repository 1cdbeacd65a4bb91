"""What does a model that ignores its input score, and is the reviewed one ahead of it?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analysis.scoring import Scorecard
from reportgen.result.base import Interval, Range
from reportgen.result.performance import Baseline
from reportgen.stats.arrays import Floats
from reportgen.stats.bootstrap import difference
from reportgen.stats.compare import outcome_of
from reportgen.stats.interval import interval_of
from reportgen.stats.metrics import Metric
from reportgen.stats.predictions import Predictions


@dataclass(frozen=True, eq=False)
class _Guess:
    """The best constant answer for a metric. `fixed` is its score where that is the same on any rows."""

    description: str
    predictions: Predictions | None = None
    fixed: float | None = None


class _Guesser:
    """Recall and specificity have no guess: one answer for all rows makes either perfect."""

    def __init__(self, like: Predictions, classes: Sequence[str], weight: Floats | None) -> None:
        self.blank = Predictions(like.task, like.truth, n_classes=like.n_classes)
        self.truth, self.classes, self.weight = like.truth, classes, weight

    def guess_for(self, metric: str) -> _Guess | None:
        match metric:
            case "roc_auc":
                return _Guess("guessing at random", fixed=0.5)
            case "balanced_accuracy":
                return _Guess("guessing at random", fixed=1 / np.count_nonzero(self.shares))
            case "mcc":
                return _Guess("guessing at random", fixed=0.0)
            case "r2":
                return _Guess("always predicting the average", fixed=0.0)
            case "accuracy" | "f1_macro":
                return self.label(int(self.shares.argmax()))
            case "precision" | "f1":
                return self.label(1)
            case "npv":
                return self.label(0)
            case "average_precision" | "brier" | "log_loss":
                return self.base_rate
            case "rmse":
                return self.number("the average", float(np.average(self.truth, weights=self.weight)))
            case "mae" | "median_absolute_error":
                return self.median
            case "mape" if self.truth.all():
                pull = (1 if self.weight is None else self.weight) / np.abs(self.truth)
                return self.number("the best single number", self.middle(pull))
        return None

    @cached_property
    def shares(self) -> Floats:
        totals = np.bincount(self.truth, self.weight, len(self.classes))
        return np.asarray(totals / totals.sum())

    @cached_property
    def base_rate(self) -> _Guess:
        rate = self.shares[1] if self.blank.task == "binary" else self.shares
        score = np.broadcast_to(rate, (len(self.truth), *np.shape(rate)))
        return _Guess("always giving the overall rate", replace(self.blank, score=score, is_probability=True))

    @cached_property
    def median(self) -> _Guess:
        return self.number("the median", self.middle(self.weight))

    def middle(self, weight: Floats | None) -> float:
        return float(np.quantile(self.truth, 0.5, weights=weight, method="inverted_cdf"))

    def label(self, code: int) -> _Guess:
        predictions = replace(self.blank, pred=np.full(len(self.truth), code))
        return _Guess(f"always answering “{self.classes[code]}”", predictions)

    def number(self, name: str, value: float) -> _Guess:
        return _Guess(f"always predicting {name}", replace(self.blank, pred=np.full(len(self.truth), value)))


def baselines_of(
    like: Predictions,
    classes: Sequence[str],
    weight: Floats | None,
    metrics: Sequence[Metric],
    card: Scorecard | None,
) -> list[Baseline]:
    """`like` holds the truth. Without a scorecard there are no leads.

    A lead that needs its own draws is given for the first metric with a baseline, and for accuracy.
    """
    guesser, baselines = _Guesser(like, classes, weight), list[Baseline]()
    for metric in metrics:
        guess = guesser.guess_for(metric.name) if metric.info.direction else None
        if guess is None:
            continue
        value = guess.fixed if guess.predictions is None else metric.value(guess.predictions, weight)
        if value is None:
            continue
        lead = None
        if card is not None and card.interval(metric).value is not None:
            if guess.predictions is None:
                lead = less(card.interval(metric), value)
            elif metric.name == "accuracy" or not any(baseline.lead for baseline in baselines):
                theirs = Scorecard(guess.predictions, card.bootstrap, [metric])
                lead = interval_of(difference(card.draws[metric], theirs.draws[metric]))
        outcome = outcome_of(lead, metric.info.direction) if lead else None
        baselines.append(
            Baseline(
                metric=metric.name, description=guess.description, value=value, lead=lead, outcome=outcome
            )
        )
    return baselines


def less(interval: Interval, amount: float) -> Interval:
    """The interval of the same estimate minus a constant."""

    def moved(ends: Range | None) -> Range | None:
        return ends and (ends[0] - amount, ends[1] - amount)

    low, high = moved(interval.ends) or (None, None)
    value = None if interval.value is None else interval.value - amount
    beside = {"percentile": moved(interval.percentile), "bca": moved(interval.bca)}
    return interval.model_copy(update={"value": value, "low": low, "high": high, **beside})
