"""Defines what a metric is: its formula, its baseline, its words, and the traits that analyses ask about."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np

from reportgen.metrics.baselines import Guess, Truths, all_pairings
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.responses import response_of
from reportgen.result.base import TaskName
from reportgen.result.scores import MetricInfo
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.resampling.statistic import Statistic
from reportgen.wording import N_, _

Needs = Literal["labels", "scores", "probabilities", "numbers", "quantiles"]
RowLoss = Callable[[Predictions], Array]

TWO_CLASSES: tuple[TaskName, ...] = ("binary",)
CLASSES: tuple[TaskName, ...] = ("binary", "multiclass")
NUMBERS: tuple[TaskName, ...] = ("regression", "quantiles")
RATES: tuple[TaskName, ...] = ("rates",)


class Lack(Enum):
    """Why a model cannot give a metric."""

    TASK = N_("it is not a metric for a {task} task")
    THRESHOLD = N_("it needs predicted labels, and these scores have no threshold")
    SCORES = N_("it needs scores, and only labels were given")
    PROBABILITIES = N_("it needs probabilities, and these scores are only a ranking")
    MARGINS = N_("it needs the margins of decision_function, and this model gives only probabilities")
    RISK_THRESHOLD = N_("it needs probabilities that are cut at a threshold under 1")
    MEDIAN = N_("it needs the 0.5 quantile")
    RANGE = N_("it needs two quantiles")
    SAMPLES = N_("it needs marks of right or wrong, and at least that many samples of every item")
    FOLLOW_UP = N_("it needs the time for which each row was followed")
    PLAIN_MARKS = N_("it needs item scores that lead the report, and that no checks correct")
    ZERO_TRUTH = N_("a true value is zero")


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition:
    """One metric. Code elsewhere asks for these traits, and never tests a metric's name."""

    name: str
    label: str
    """For tables. This and the other words are marked with `N_`."""
    plain: str
    """For page one."""
    better: Literal["higher", "lower"] | None
    limits: tuple[float | None, float | None]
    tasks: tuple[TaskName, ...]
    needs: Needs
    formula: Callable[[Predictions, Floats | None], Statistic]
    """Takes the rows' weights too. A statistic that is also a `Route` brings its own interval."""
    baseline: Callable[[Truths], Guess | None] | None
    """The best answer that ignores the input. None where one such answer is perfect."""
    no_information: Callable[[Predictions, Floats], float] | None = None
    """A quicker way to its score over all pairings of a truth with a prediction, given the rows' shares."""
    row_loss: RowLoss | None = None
    """If its distance from a perfect score is a mean over the rows."""
    from_classes: Callable[[Sequence[tuple[Predictions, Floats]]], float] | None = None
    """Its value for several classes, from the weighted rows of each class against the rest."""
    error_that_worsens: Callable[[float, float, int], float] | None = None
    """The size of one more error that would multiply its distance from a perfect score by a factor. It takes
    that factor, the rows' mean loss and their number."""
    share_explained: "Definition | None" = None
    """The metric that is 1 − (this one / its baseline's)², and so also says whether the model beats that."""
    perfect: float | None = None
    """If that is not a limit of its range."""
    percent_from: float = math.inf
    """No usable model comes near this, so a bound or a margin that large was meant as a percentage."""
    other_names: tuple[str, ...] = ()
    """As other tools call it, for the message that follows a wrong name."""
    default_tasks: tuple[TaskName, ...] | None = None
    """Where it is reported unasked, if not in all of `tasks`."""
    divides_by_truth: bool = False
    needs_risk_threshold: bool = False
    needs_costs: bool = False
    needs_follow_up: bool = False
    counts_false_classes: bool = False
    """A class that is predicted and never true lowers it by a whole class's share, however few its rows."""
    needs_range: bool = False
    needs_samples: int = 0
    choices: int = 0
    """A row counts as right if its class is among so many of the highest scores. Its words call that {k}."""
    needs_ordered_classes: bool = False
    gains_from_pooling: bool = False
    """Over groups that differ in their truths it is better than within any of them, as AUC is."""
    depends_on_row_size: bool = False
    """It changes when rows are split or summed, and only its difference between two models does not."""
    is_size_of_errors: bool = False
    """On the scale of the errors, not of their squares."""
    is_bounded_by_luck: bool = False
    """Even the true model is far from perfect, so a small share of that distance may be a large gain."""
    is_easily_perfect: bool = False
    """A poor model can score perfectly, as on precision when it seldom raises an alarm."""
    is_mean_over_pairs: bool = False
    """It averages over pairs of rows of different classes, so even a small sample gives it without bias."""
    hides_rare_classes: bool = False
    treats_classes_alike: bool = False
    """It does not matter which of two classes is the positive one."""
    is_clipped: bool = False
    """A probability of 0 for the true class would make it infinite."""
    is_users: bool = False
    is_measure: bool = False
    """It is the mean of a column of marks, under the user's own name."""
    response_methods: tuple[str, ...] = ()
    """For a scikit-learn scorer of scores, the model's methods that can serve it, in order of preference."""

    @property
    def info(self) -> MetricInfo:
        """The metric's description for the result, in the reader's language."""
        label, plain = (
            (self.label, self.plain)
            if self.is_users
            else (_(words, k=self.choices) for words in (self.label, self.plain))
        )
        return MetricInfo(
            name=self.name,
            label=self.label if self.is_measure else label,
            plain=plain,
            direction=self.better,
            lowest=self.limits[0],
            highest=self.limits[1],
            perfect=self.perfect,
            is_measure=self.is_measure,
            given=self.needs if self.is_users and self.needs not in ("probabilities", "quantiles") else None,
        )

    @property
    def bounds(self) -> tuple[float, float]:
        """The metric's `limits`, with an infinity where there is none."""
        lowest, highest = self.limits
        return -math.inf if lowest is None else lowest, math.inf if highest is None else highest

    def is_default_for(self, task: TaskName) -> bool:
        return task in (self.tasks if self.default_tasks is None else self.default_tasks)

    def lack(self, predictions: Predictions) -> Lack | None:
        """Returns why these predictions cannot give the metric, or None if they can."""
        if predictions.task not in self.tasks:
            return Lack.TASK
        if self.response_methods:
            if response_of(predictions, self.response_methods) is not None:
                return None
            if predictions.score is not None:
                return Lack.MARGINS if predictions.is_probability else Lack.PROBABILITIES
        if self.needs in ("labels", "numbers") and predictions.pred is None:
            return Lack.THRESHOLD
        if self.needs in ("scores", "probabilities") and predictions.score is None:
            return Lack.SCORES
        if self.needs == "probabilities" and not predictions.is_probability:
            return Lack.PROBABILITIES
        if self.needs_follow_up and predictions.follow_up is None:
            return Lack.FOLLOW_UP
        form = predictions.form
        if predictions.task == "quantiles" and self.needs == "numbers" and 0.5 not in form:
            return Lack.MEDIAN
        if self.needs_range and len(form) < 2:
            return Lack.RANGE
        if self.needs_samples and (
            form.is_lower_better or not form.is_right_or_wrong or form.fewest_samples < self.needs_samples
        ):
            return Lack.SAMPLES
        if self.needs_samples and (form.is_checked or form.measure):
            return Lack.PLAIN_MARKS
        is_risk_cut = predictions.is_probability and predictions.threshold is not None
        if self.needs_risk_threshold and not (is_risk_cut and 0 <= (predictions.threshold or 0) < 1):
            return Lack.RISK_THRESHOLD
        return Lack.ZERO_TRUTH if self.divides_by_truth and not predictions.truth.all() else None

    def why_not(self, predictions: Predictions) -> str | None:
        """Returns `lack` in the reader's words, or None."""
        lack = self.lack(predictions)
        return None if lack is None else _(lack.value, task=predictions.task)

    def value(self, predictions: Predictions, weight: Floats | None = None) -> float | None:
        """Returns the estimate without an interval, or None where it is undefined."""
        if not len(predictions) or (weight is not None and not weight.any()):  # censored rows have no weight
            return None
        runs = predictions.each_run
        value = sum(self.formula(run, weight).value for run in runs) / len(runs)
        return value if math.isfinite(value) else None

    def by_chance(self, fit: Predictions, weight: Floats | None) -> float:
        """Returns the score if truths and predictions were unrelated: Efron and Tibshirani's (1997) γ."""
        if self.better is None:
            return math.nan
        share = np.full(len(fit), 1 / len(fit)) if weight is None else weight / weight.sum()
        if self.no_information:
            return self.no_information(fit, share)
        of_scores = self.needs in ("scores", "probabilities")
        return self.formula(*all_pairings(fit, share, of_scores=of_scores)).value
