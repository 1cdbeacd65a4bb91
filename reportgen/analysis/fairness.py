"""Do protected groups get the favourable decision, and suffer mistakes, as often as the reference group?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.operating_points import Share, WeightSums
from reportgen.analysis.shared.outputs import Outputs
from reportgen.analysis.shared.pooling import smallest_group
from reportgen.errors import InputError, flag
from reportgen.inputs.columns.protected import reference_group
from reportgen.inputs.names import quote
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.result.fairness import Disparity, FairnessMeasure, FairnessPart, Favourable, ProtectedColumn
from reportgen.stats.intervals.compare import independent_difference, independent_ratio, recovered_margins
from reportgen.stats.intervals.runs import mean_of_intervals
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Tally
from reportgen.wording import N_, _

# Cells of a group's confusion table, and of its rows without a truth: declined applicants have none.
_ALL = list(range(6))
_CLEARED, _FALSE_ALARM, _MISSED, _FOUND, _UNFLAGGED, _FLAGGED = _ALL
_FAVOURED = {"flagged": [_FALSE_ALARM, _FOUND, _FLAGGED], "unflagged": [_CLEARED, _MISSED, _UNFLAGGED]}


@dataclass(frozen=True)
class _Rate:
    """A rate on which groups are compared: the cells of `hits` over the cells of `trials`."""

    measure: FairnessMeasure
    hits: list[int]
    trials: list[int]
    why_undefined: str
    is_ratio: bool = False
    """Two groups are compared by the ratio of their rates, and not by the difference."""


_ERROR_RATES = (
    _Rate("recall_gap", [_FOUND], [_FOUND, _MISSED], N_("a group has no true case")),
    _Rate("false_positive_gap", [_FALSE_ALARM], [_FALSE_ALARM, _CLEARED], N_("a group has only true cases")),
    _Rate("precision_gap", [_FOUND], [_FOUND, _FALSE_ALARM], N_("no row of a group is flagged")),
)


def applies(context: Context) -> bool:
    """Returns whether the user named protected columns, and so which decision is the favourable one."""
    return context.is_scored and context.dataset.protected.favourable is not None


def measure(context: Context) -> FairnessPart:
    """Returns each large enough group's rates against those of its column's reference group.

    Rows without an outcome count too, in the rate of favourable decisions.
    """
    outputs, favourable = context.outputs, context.dataset.protected.favourable
    assert favourable is not None
    references, each_run = context.dataset.protected.references, outputs.predictions.each_run
    by_column = of_outcomes = [
        [_Table(column, named, outputs, run) for run in each_run] for column, named in references.items()
    ]
    if context.rows.is_censored:  # a censored row's decision is known, but not whether it was right
        of_outcomes = [
            [_Table(column, named, _followed_within(column, outputs), run) for run in each_run]
            for column, named in references.items()
        ]
    tables = [runs[0] for runs in by_column]
    family = max(sum(len(table.other_groups) for table in tables), 1)
    selection = _Rate("selection_ratio", _FAVOURED[favourable], _ALL, N_("no rows"), is_ratio=True)
    return FairnessPart(
        protected=[table.summary(favourable) for table in tables],
        fairness=[
            _over_runs(
                [table.disparity(group, rate, family) for table in runs], rate, context.plan.confidence
            )
            for of_all, of_known in zip(by_column, of_outcomes, strict=True)
            for group in of_all[0].other_groups
            for rate, runs in ((selection, of_all), *((rate, of_known) for rate in _ERROR_RATES))
        ],
    )


def _over_runs(runs: list[Disparity], rate: _Rate, confidence: float) -> Disparity:
    """Returns a single model's disparity, or the mean of its training runs' with the luck of the seeds."""
    first, tail = runs[0], (1 - confidence) / 2
    if len(runs) == 1:
        return first
    gap = mean_of_intervals(runs, tail / first.family, (0, np.inf) if rate.is_ratio else (-1, 1))
    rates = {
        "rate": mean_of_intervals([run.rate for run in runs], tail, (0, 1)),
        "reference_rate": mean_of_intervals([run.reference_rate for run in runs], tail, (0, 1)),
    }
    return first.model_copy(update=dict(gap) | rates)


def _followed_within(column: str, outputs: Outputs) -> Outputs:
    """Returns the outputs with the weights for censoring, estimated within each group of the column."""
    rows, bootstrap = outputs.rows, outputs.bootstrap
    assert rows.follow_up is not None
    design = bootstrap.design.followed(replace(rows.follow_up, groups=rows.by[column].codes))
    return replace(outputs, bootstrap=Bootstrap(design, bootstrap.plan))


class _Table:
    """The confusion table of each group in one protected column, by the units that are resampled."""

    def __init__(self, column: str, named_reference: object, outputs: Outputs, model: Predictions) -> None:
        rows, bootstrap = outputs.rows, outputs.bootstrap
        assert model.pred is not None
        self.column, self.slicing, self.bootstrap = column, rows.by[column], bootstrap
        self.is_named = named_reference is not None
        codes, labels = self.slicing.codes, self.slicing.labels
        self.sizes = bootstrap.design.counts(codes, len(labels))
        self.reference = reference_group(column, self.slicing, self.sizes, named_reference)
        fewest = smallest_group(rows.cases)
        if self.sizes[self.reference] < fewest:
            raise InputError(
                f"The reference group {quote(labels[self.reference])} of {quote(column)} has under {fewest} "
                f"scored rows. Name a larger one: {flag('protected', column + '=GROUP')}."
            )
        large_groups = np.flatnonzero(self.sizes >= fewest).tolist()
        self.other_groups: list[int] = [group for group in large_groups if group != self.reference]

        # A row's cell is 2 × truth + prediction, with 2 as the truth of a row that has none.
        truth = model.truth if rows.is_labelled is None else np.where(rows.is_labelled, model.truth, 2)
        cells = Tally(None, len(_ALL) * codes + 2 * truth + model.pred, len(_ALL) * len(labels))
        self._sums = bootstrap.by_group(cells)
        self._squares = cells.total(bootstrap.design.squared_weight, len(model))

    def summary(self, favourable: Favourable) -> ProtectedColumn:
        """Returns the column's reference group, and how many groups are too small for a figure."""
        return ProtectedColumn(
            column=self.column,
            reference=self.slicing.labels[self.reference],
            reference_rows=self.sizes[self.reference],
            is_named=self.is_named,
            favourable=favourable,
            too_small=len(self.sizes) - len(self.other_groups) - 1 + len(self.slicing.unlabelled),
        )

    def disparity(self, group: int, rate: _Rate, family: int) -> Disparity:
        """Returns the group's rate against the reference group's, adjusted for `family` groups."""
        gap = self._gap(group, rate, family)
        if doubt := self._doubt_about_follow_up(group) or self._doubt_about_follow_up(self.reference):
            gap = gap.model_copy(update={"unreliable": doubt})
        return Disparity(
            **dict(gap),
            column=self.column,
            group=self.slicing.labels[group],
            against=self.slicing.labels[self.reference],
            measure=rate.measure,
            rate=self._interval(group, rate),
            reference_rate=self._interval(self.reference, rate),
            n=self.sizes[group],
            family=family,
        )

    def _doubt_about_follow_up(self, group: int) -> str | None:
        """Returns a doubt if too few of the group's rows are followed to the horizon."""
        follow_up = self.bootstrap.design.follow_up
        return (
            None if follow_up is None else follow_up.take(np.flatnonzero(self.slicing.codes == group)).doubt()
        )

    def _weights(self, group: int, cells: list[int]) -> WeightSums:
        """Returns the weight of a group's rows in these cells."""
        places = len(_ALL) * group + np.array(cells)
        return WeightSums(
            self._sums[:, places].sum(axis=1, keepdims=True), self._squares[places].sum(keepdims=True)
        )

    def _share(self, group: int, rate: _Rate, family: int = 1) -> Share | None:
        """Returns a group's rate, or None if the group has no trials."""
        trials = self._weights(group, rate.trials)
        if trials.squares[0] <= 0:
            return None
        return Share(self.bootstrap, self._weights(group, rate.hits), trials, family)

    def _interval(self, group: int, rate: _Rate) -> Interval:
        """Returns a group's rate with its Wilson interval."""
        share = self._share(group, rate)
        return share.at(0) if share else Interval(value=None, reason=_(rate.why_undefined))

    def _gap(self, group: int, rate: _Rate, family: int) -> Interval:
        """Returns the ratio or the difference of the rates, from their score intervals (Newcombe 1998)."""
        of_group, of_reference = self._share(group, rate, family), self._share(self.reference, rate, family)
        if of_group is None or of_reference is None:
            return Interval(value=None, reason=_(rate.why_undefined))
        compare = independent_ratio if rate.is_ratio else independent_difference
        gap, design = compare(of_group.at(0), of_reference.at(0)), self.bootstrap.design
        if design.codes is None:
            return gap
        gap = gap.stretched(_widening_by_shared_units(of_group, of_reference))
        low = None if gap.low is None else max(gap.low, 0 if rate.is_ratio else -1)
        units = min(np.count_nonzero(self._weights(code, _ALL).by_group) for code in (group, self.reference))
        doubt = None
        if units < FEWEST_UNITS:
            doubt = _("it rests on only {units}", units=units_in_words(int(units), design.unit))
        return gap.model_copy(update={"low": low, "unreliable": doubt})


def _widening_by_shared_units(first: Share, second: Share) -> float:
    """Returns the factor on a gap's margins where two groups share clusters or blocks of time.

    Rates that move against each other widen the interval. Rates that move together would narrow it, which is
    not relied on.
    """
    first_margins = float(first.down[0]), float(first.up[0])
    second_margins = float(second.down[0]), float(second.up[0])
    correlation = min(first.correlation(second)[0], 0)
    width = sum(recovered_margins(first_margins, second_margins, correlation))
    width_if_independent = sum(recovered_margins(first_margins, second_margins, 0))
    return width / width_if_independent if math.isfinite(width) and width_if_independent else 1
