"""Which columns mark repeats of one case, or sites? Repeats are resampled together."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import bdtr, chdtrc, chdtri

from reportgen.analysis.groups.dependence import centred
from reportgen.analysis.scoring import MainMetric, bootstrap_for
from reportgen.analysis.split import Split
from reportgen.inputs.columns.sampling import FEWEST_GROUPS, joint_codes
from reportgen.inputs.dataset import Dataset, Grouping, Rows
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import DESIGN_EFFECT_THAT_MATTERS, FEWEST_UNITS, RepeatedId, WithoutId
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.statistic import kish
from reportgen.tasks.base import Task

ERROR_RATE = 0.005
"""Of calling any of an audit's columns dependent by chance."""
MOST_MIXED = 0.1
"""Of the groups that chance would give several truths. Above none, since a few ids are typed wrongly."""
MOST_MIXED_COPIES = 1 / 3
"""Different cases also meet in a rounded score."""
MANY_GROUPS, SMALL_GROUP = 30, 20
"""With so many groups, and so few rows in a typical one, new rows will mostly be of new groups."""
MOST_REPEATS, GROUPS_PER_CLASS = 50, 20
"""A few large groups with one truth each are kinds of a class, not cases, unless they are equal in size."""
EQUAL_SHARE = 0.8
STRONG_EFFECT = 2
FEWEST_COPIED = 12
"""So many counts have a common divisor by chance about once in 4,000 times."""
_MOST_LISTED = 3


@dataclass(frozen=True, eq=False)
class _Evidence:
    """How one column's groups lie against the truth and the errors."""

    name: str
    grouping: Grouping
    truth: Array
    series: list[Floats]
    """Centred: the errors' size and sign, or the truth where there is no prediction yet."""
    columns: int
    """How many are looked at."""
    is_score: bool = False

    @cached_property
    def codes(self) -> Ints:
        codes = self.grouping.codes
        return np.asarray(np.cumsum(np.bincount(codes) > 0)[codes] - 1)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def distinct(self) -> int:
        """The column's values, not counting gaps."""
        return int(np.sum(pd.unique(self.grouping.codes) < self.grouping.first_gap))

    @cached_property
    def typical_size(self) -> float:
        """Of the group that a row finds itself in."""
        return float(self.sizes @ self.sizes / len(self.codes))

    @cached_property
    def _test(self) -> tuple[float, float, float, Floats]:
        return min(((*_design_effect(pull, self.codes), pull) for pull in self.series), key=lambda t: t[:2])

    @property
    def p_value(self) -> float:
        return min(1.0, self._test[0] * len(self.series))

    @property
    def effect(self) -> float:
        return self._test[1]

    @property
    def effect_without_gaps(self) -> float:
        """The effect comes from pairs of rows, and a pair is seen only when both have their value."""
        filled = max(len(self.codes) - self.grouping.gaps, 1) / len(self.codes)
        return 1 + (self.effect - 1) / filled**2

    def highest_effect(self, confidence: float) -> float:
        freedom = self._test[2]
        return self.effect * freedom / float(chdtri(freedom, confidence)) if freedom else 1.0

    @property
    def goes_together(self) -> bool:
        effect = self.effect_without_gaps if self.grouping.is_named_as_person else self.effect
        return effect >= DESIGN_EFFECT_THAT_MATTERS and self.p_value * self.columns < ERROR_RATE

    @property
    def _is_smooth(self) -> bool:
        """Neighbouring numbers err alike too, as those of an age or an area do."""
        pull, sizes = self._test[3], self.sizes
        sums = np.bincount(self.codes, pull)
        within = (sums @ sums - pull @ pull) / (sizes @ (sizes - 1))
        return self.grouping.is_ordered and bool(sums[1:] @ sums[:-1] / (sizes[1:] @ sizes[:-1]) > within / 2)

    @cached_property
    def _are_equal(self) -> bool:
        return bool(np.mean(self.sizes == np.median(self.sizes)) >= EQUAL_SHARE)

    @property
    def _are_many(self) -> bool:
        """Not counting rows on their own: a cause of death has few kinds, and is empty for survivors."""
        return float(kish(self.sizes[self.sizes > 1])) >= MANY_GROUPS and not self._is_smooth

    @property
    def _are_like_cases(self) -> bool:
        """Many and small, or many and of one size, as in a study that measures each case so often."""
        # Houses of exactly one area are often neighbours, and go together a little.
        is_measure = self.grouping.is_like_an_amount and self.effect < STRONG_EFFECT
        is_small = self.typical_size <= SMALL_GROUP and not is_measure
        return self._are_many and (is_small or (self._are_equal and not self.grouping.is_named_as_site))

    @cached_property
    def holds_one_truth(self) -> bool:
        """Far beyond chance, and not because the column is the truth in other words, or predicts it."""
        sizes, repeated = self.sizes, self.sizes > 1
        if self.typical_size < DESIGN_EFFECT_THAT_MATTERS or sizes.sum() < FEWEST_GROUPS * self.typical_size:
            return False
        one = np.empty(len(sizes), dtype=self.truth.dtype)
        one[self.codes] = self.truth
        mixed = np.count_nonzero(np.bincount(self.codes, self.truth != one[self.codes]))
        most = MOST_MIXED_COPIES if self.is_score else MOST_MIXED
        if mixed > most * repeated.sum():
            return False
        shares = pd.Series(one).value_counts(normalize=True).to_numpy()
        distinct, place = np.unique(sizes[repeated], return_inverse=True)
        chance = 1 - np.mean(np.array([(shares**size).sum() for size in distinct])[place])
        if self.is_score or (
            self.grouping.is_ordered and not (self.grouping.is_named_as_id or self._are_equal)
        ):
            chance = min(chance, np.mean((one != np.r_[one[1:], one[-2]])[repeated]))
        is_clear = bdtr(mixed, repeated.sum(), max(chance, 0)) * self.columns < ERROR_RATE
        return bool(
            is_clear and mixed <= most * chance * repeated.sum() and self._are_cases(one, len(shares))
        )

    def _are_cases(self, one: Array, truths: int) -> bool:
        are_equal = self._are_equal
        if self.is_score:
            return self.typical_size <= MOST_REPEATS
        if self.truth.dtype.kind == "f":
            steps = np.diff(one)
            follows_truth = self.grouping.is_ordered and ((steps >= 0).all() or (steps <= 0).all())
            return (are_equal or not follows_truth) and (self.typical_size <= MOST_REPEATS or are_equal)
        is_large = self.typical_size > MOST_REPEATS and len(one) < GROUPS_PER_CLASS * truths
        return len(one) >= 2 * truths and (self.grouping.is_named_as_id or are_equal or not is_large)

    def marks(self, by: Collection[str]) -> Literal["repeats", "sites", "groups"] | None:
        if self.holds_one_truth or self.is_copied:
            return "repeats"
        if self.is_score or not self.goes_together:
            return None
        named = self.grouping
        is_id = named.is_named_as_id and not named.is_named_as_site and self.distinct >= FEWEST_UNITS
        if named.is_named_as_person or (self.name not in by and (is_id or self._are_like_cases)):
            return "repeats"
        is_strong = self._are_many and self.effect >= STRONG_EFFECT and self.name not in by
        if named.is_named_as_site or named.is_named_as_id or is_strong:
            return "sites"
        return None if self._is_smooth or len(self.sizes) > len(self.codes) / 2 else "groups"

    @property
    def clusters(self) -> Ints:
        if not self.is_score:
            return pd.factorize(self.codes)[0]  # numbered as --cluster would, so the resamples are the same
        if not self.is_copied:
            return self._cells
        clusters = np.empty_like(self._cells)
        clusters[np.argsort(self._cells, kind="stable")] = np.arange(len(clusters)) // self._copies
        return clusters

    @cached_property
    def _cells(self) -> Ints:
        return joint_codes(self.codes, pd.factorize(self.truth)[0])

    @property
    def is_copied(self) -> bool:
        return self._copies > 1

    @cached_property
    def _copies(self) -> int:
        """How many times over every pair of a prediction and a truth is there."""
        if not self.is_score or self.sizes.min() == 1:
            return 1
        counts = np.bincount(self._cells)
        copies = int(np.gcd.reduce(counts))
        return copies if len(counts) >= FEWEST_COPIED and counts.min() == copies else 1


def _design_effect(pull: Floats, group: Ints) -> tuple[float, float, float]:
    """The chance of so large a design effect among independent rows, the effect, and its degrees of freedom.

    The effect is 1 plus the products of pairs within groups. Under independence these are uncorrelated,
    which gives its variance, and it is taken to follow the scaled chi-square with that variance.
    """
    squares = pull * pull
    total, within = squares.sum(), np.bincount(group, squares)
    pairs = within @ within - squares @ squares
    if pairs <= 1e-12 * total**2:
        return 1.0, 1.0, 0.0
    sums = np.bincount(group, pull)
    effect, freedom = sums @ sums / total, total**2 / pairs
    return float(chdtrc(freedom, freedom * effect)), float(effect), float(freedom)


def _evidence(rows: Rows, task: Task, model: Predictions | None) -> Iterator[_Evidence]:
    groupings = list(rows.groupings.items())
    output = None if model is None else task.stated(model)
    if output is not None:  # rows that a join has copied have no id to tell by
        codes, distinct = pd.factorize(output)
        if FEWEST_GROUPS <= len(distinct) <= 0.9 * len(codes):
            groupings.append(("", Grouping(np.argsort(np.argsort(distinct))[codes], is_ordered=True)))
    elif model is not None and model.pred is not None and groupings:  # labels alone say too little
        codes = model.pred
        for _name, grouping in groupings:
            codes = joint_codes(codes, grouping.codes)
        if (whole := _Evidence("", Grouping(codes), rows.truth, [], 1, is_score=True)).is_copied:
            groupings.append(("", whole.grouping))
    if not groupings:
        return
    series = [task.truth_series(rows.truth)] if model is None else task.errors(model)
    pulls = [centred(values.astype(float), rows.weight) for values in series]
    for name, grouping in groupings:
        evidence = _Evidence(name, grouping, rows.truth, pulls, len(groupings), is_score=not name)
        if FEWEST_GROUPS <= len(evidence.sizes) < len(rows):
            yield evidence


def _with_repeats(dataset: Dataset, rows: Rows, features: Collection[str] = ()) -> tuple[Dataset, Rows]:
    """Unless the user has chosen, the rows are clustered by the column whose repeats matter most."""
    if dataset.cluster_choice or dataset.count_name:  # counted rows are copies on purpose
        return dataset, rows
    found = [
        evidence
        for evidence in _evidence(rows, dataset.target.task, rows.predictions.get(dataset.reviewed))
        if evidence.marks(rows.by) == "repeats"
        # A feature such as a postcode goes with the truth, and the model is meant to learn that.
        and (evidence.name not in features or evidence.holds_one_truth or evidence.grouping.is_named_as_id)
    ]
    if not found:
        return dataset, rows
    best = max(
        found,
        key=lambda e: (
            not (e.is_score or e.grouping.is_like_an_amount),
            max(e.effect, e.holds_one_truth * e.typical_size),
        ),
    )
    dataset = replace(
        dataset, cluster_name=best.name or None, cluster_choice="copies" if best.is_score else "repeats"
    )
    return dataset, replace(rows, cluster=best.clusters)


def _before_split(dataset: Dataset) -> Dataset:
    """So that no case is both trained on and scored; or, with a test set, so that such cases are counted."""
    features, train, test = (
        {name for model in dataset.models for name in model.features},
        dataset.rows,
        dataset.test,
    )
    if test is None:
        if not dataset.recipes:
            return dataset
        dataset, rows = _with_repeats(dataset, train, features)
        return replace(dataset, rows=rows)
    if train.time is not None or not (
        dataset.recipes or dataset.fitted
    ):  # later rows of known cases are fair
        return dataset
    groupings = {
        name: replace(g, codes=np.r_[g.codes, test.groupings[name].codes])
        for name, g in train.groupings.items()
    }
    both = Rows(
        np.r_[train.truth, test.truth], np.r_[train.numbers, test.numbers], by=test.by, groupings=groupings
    )
    dataset, both = _with_repeats(dataset, both, features)
    if both.cluster is None:
        return dataset
    trained, scored = np.split(both.cluster, [len(train)])
    return replace(dataset, rows=replace(train, cluster=trained), test=replace(test, cluster=scored))


def split_with_repeats(dataset: Dataset, make_split: Callable[[Dataset], Split]) -> tuple[Dataset, Split]:
    """Repeats that show only in the errors are found after the split, which is then made again."""
    dataset = _before_split(dataset)
    split = make_split(dataset)
    if dataset.recipes and not split.has_holdout:
        return dataset, split
    was_chosen, train = dataset.cluster_choice, split.train
    dataset, scored = _with_repeats(dataset, split.scored)
    if was_chosen or train is None or train.time is not None or dataset.cluster_name not in train.groupings:
        return dataset, replace(split, scored=scored)

    def clustered(rows: Rows) -> Rows:
        return replace(rows, cluster=rows.groupings[dataset.cluster_name or ""].codes)

    if dataset.test is not None:
        return dataset, replace(split, train=clustered(train), scored=clustered(scored))
    dataset = replace(dataset, rows=clustered(dataset.rows))
    return dataset, make_split(dataset)


def other_groupings(dataset: Dataset, rows: Rows, main: MainMetric) -> list[RepeatedId]:
    """The columns that are not resampled by, the largest effect first."""
    plan, found = main.card.bootstrap.plan, list[RepeatedId]()
    others = [
        evidence
        for evidence in _evidence(rows, dataset.target.task, main.card.predictions)
        if evidence.name and evidence.name != dataset.cluster_name
    ]
    marked = [(evidence.marks(rows.by), evidence) for evidence in others]
    gravity = ["repeats", "sites", "groups", None].index
    for marks, evidence in sorted(marked, key=lambda pair: (gravity(pair[0]), -pair[1].effect)):
        if len(found) == _MOST_LISTED or not (
            marks or (evidence.grouping.is_named_as_id and rows.cluster is None)
        ):
            continue
        interval = None
        if marks:
            bootstrap = bootstrap_for(replace(rows, cluster=evidence.clusters), plan)
            interval = main.on_rows(np.arange(len(rows)), bootstrap, 1)
        found.append(
            RepeatedId(
                column=evidence.name,
                groups=evidence.distinct,
                design_effect=evidence.effect,
                p_value=evidence.p_value,
                highest_effect=evidence.highest_effect(plan.confidence),
                marks=marks,
                metric=main.metric.name,
                for_new_groups=interval,
            )
        )
    return found


def without_id(dataset: Dataset, rows: Rows, main: MainMetric) -> WithoutId | None:
    name = dataset.cluster_name or ""
    grouping = rows.groupings.get(name) if dataset.cluster_choice == "repeats" else None
    if grouping is None or not grouping.gaps:
        return None
    own = replace(rows, groupings={name: grouping})
    for evidence in _evidence(own, dataset.target.task, main.card.predictions):
        if evidence.name:
            further = evidence.effect_without_gaps / evidence.effect if evidence.goes_together else 1
            return WithoutId(rows=grouping.gaps, design_effect=further)
    return None
