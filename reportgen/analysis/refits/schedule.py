"""Plans the series of refits that an audit needs, and makes them all in one pass."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.analysis.refits import reference
from reportgen.analysis.refits.dispatch import results_in_order
from reportgen.analysis.refits.folds import MOST_FOLDS, Folds
from reportgen.analysis.refits.leaders import Leaders
from reportgen.analysis.refits.more_data import STEP
from reportgen.analysis.refits.options import Sweep, read_sweep, train_sizes
from reportgen.analysis.refits.recipe import inner_validation, is_tree
from reportgen.analysis.refits.results import SeriesResults
from reportgen.analysis.refits.sampling import Sampler, Stream, some_rows
from reportgen.analysis.refits.seeds import parts_of
from reportgen.analysis.refits.series import SEED_ROUNDS, RefitTasks, Series, Table
from reportgen.analysis.refits.time_limit import GRACE, FitHung, TimeLimit, did_not_end
from reportgen.analysis.shared.members import members_of
from reportgen.analysis.shared.progress import with_progress
from reportgen.analysis.shared.scoring import bootstrap_for
from reportgen.analysis.shared.split import Split
from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.inputs.models.input_table import InputTable
from reportgen.metrics.definition import Definition
from reportgen.result.stability import TRAINING_ROWS
from reportgen.settings import Settings
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.plan import Plan

SUBSAMPLE_SHARE = 0.632
"""1 − 1/e: a subsample has as many distinct rows as a bootstrap sample has on average."""
_SPLITS_IN_TIME, _SPLIT_SHARE = 25, 0.9
_FEWEST_REPEATS, _MOST_REPEATS, _MOST_PAIRED_REPEATS = 2, 3, 10
"""Of the cross-validation. A difference is small beside its noise, and with three repeats its outcome would
often hang on the seed."""
_MOST_CURVE_ROUNDS = 100
_MOST_MEMBER_CELLS = 1 << 20
"""Members × classes × rows, in what an ensemble's members predict in one refit."""
_FEWEST_MEMBER_ROWS, _MOST_MEMBER_ROWS = 20, 2000
_HOPELESS_AFTER = 30
"""A series is given up after so many refits without a success."""

log = logging.getLogger("reportgen")


@dataclass(frozen=True, eq=False)
class RecipeResults:
    """All the series of one recipe.

    `main` holds the resampled refits, and `reference` those of the flexible model that it is measured
    against.
    """

    main: SeriesResults
    splits: SeriesResults | None
    """Repeated cross-validation with new seeds, for the expected score. Under a time order they are random
    nine tenths of the training rows that score the held-out ones, and a single recipe has none."""
    smaller: list[SeriesResults]
    """The same folds with fewer training rows, the fewest first."""
    reference: SeriesResults | None
    curves: dict[str, dict[str, SeriesResults]] = field(default_factory=dict)
    """By what is varied, then by its value."""

    def of_recipe(self) -> Iterator[SeriesResults]:
        """Yields the series that the user asked for: the main one, and each point of a curve."""
        yield self.main
        yield from (
            result for points in self.curves.values() for result in points.values() if result is not self.main
        )

    def supporting(self) -> list[SeriesResults]:
        """Returns the series that the audit can do without, should all their fits fail."""
        return [result for result in (self.splits, self.reference, *self.smaller) if result is not None]


class Schedule:
    """The series of refits for every recipe of an audit. `run` makes them, and `results` holds them."""

    def __init__(
        self, dataset: Dataset, split: Split, metrics: Sequence[Definition], settings: Settings, plan: Plan
    ) -> None:
        assert split.train is not None
        self.dataset, self.split, self.settings = dataset, split, settings
        self.train: Rows = split.train
        self.held_out = split.scored if split.has_holdout else None
        self.sampler = Sampler(self.train, dataset.target.task)
        self.is_timed = self.train.time is not None
        self.held_out_bootstrap = None if self.held_out is None else bootstrap_for(self.held_out, plan)
        self.is_about_recipes = (
            len(split.recipes) == len(dataset.models) and split.which != "test" and not self.is_timed
        )
        """Whether the recipes are to be judged, and not their fits. A test set, a time order or a fitted
        rival each sets a task for one fit: to predict those particular rows."""
        self.fold_rows = dataset.rows if self.is_about_recipes else self.train
        self.folds = None if self.is_timed else Folds(Sampler(self.fold_rows, dataset.target.task))
        self._sizes = train_sizes(settings.train_size, len(self.train))
        self._sweep = read_sweep(settings.sweep, dataset.recipes)
        self.has_hung = False
        self._references: dict[Any, SeriesResults | None] = {}
        self.results = {name: self._plan(name, metrics) for name in split.recipes}

    @property
    def evidence_is_held_out(self) -> bool:
        """Whether findings use the held-out rows. They use the out-of-bag rows where those are more."""
        return self.held_out is not None and (self.is_timed or len(self.held_out) >= len(self.train))

    def _plan(self, name: str, metrics: Sequence[Definition]) -> RecipeResults:
        """Returns one recipe's series, with no refits in them yet."""
        settings, like = self.settings, self.split.sample[name]
        subsample = SUBSAMPLE_SHARE * len(self.train) if settings.subsample else None
        main = Series(
            name,
            self.split.recipes[name].on_one_thread(),
            self._table(name, self.train),
            None if self.held_out is None else self._table(name, self.held_out),
            settings.refits,
            subsample,
            scores_out_of_bag=not self.is_timed,
            metrics=[metric for metric in metrics if metric.why_not(like) is None],
            reseed="all" if settings.vary_model_seed else "none",
            # Its own validation would see copies of one row on both sides.
            copies_rows=inner_validation(self.split.fitted[name].estimator) is None,
        )
        twin_rounds = main.rounds if settings.vary_model_seed else SEED_ROUNDS
        inputs = (
            InputTable.of(self.split.fitted[name], self.split.scored.features) if settings.explain else None
        )
        leaders = Leaders.of(inputs, main.metrics, main.rounds, settings.seed)
        result = SeriesResults(
            replace(main, twin_rounds=twin_rounds, member_rows=self._member_rows(name), leaders=leaders),
            like,
            keeps_bags=True,
            held_out_design=self.held_out_bootstrap.design if self.held_out_bootstrap else None,
        )
        splits = self._splits(main)
        return RecipeResults(
            result,
            SeriesResults(splits, like) if splits else None,
            [SeriesResults(series, like) for series in self._smaller(splits)] if splits else [],
            self._reference(name, main),
            self._curves(main, result, self._sweep),
        )

    def _splits(self, main: Series) -> Series | None:
        """Returns the series that varies the seeds too, as `RecipeResults.splits` describes it."""
        is_paired = len(self.split.recipes) > 1
        splits = replace(
            main,
            held_out=main.held_out if is_paired and not self.is_about_recipes else None,
            reseed="all" if self.settings.vary_model_seed else "unset",
            seed_stream=1 + list(self.split.recipes).index(main.name),
            stream=Stream.SPLITS,
        )
        if self.folds is None:
            rows = _SPLIT_SHARE * len(self.train)
            return replace(splits, rounds=_SPLITS_IN_TIME, rows=rows) if is_paired else None
        most = _MOST_PAIRED_REPEATS if is_paired else _MOST_REPEATS
        repeats = max(_FEWEST_REPEATS, min(self.settings.refits // MOST_FOLDS, most))
        train = main.train if self.fold_rows is self.train else self._table(main.name, self.fold_rows)
        rounds, rows = repeats * self.folds.count, self.folds.training_rows
        return replace(splits, train=train, folds=self.folds, rounds=rounds, rows=rows)

    def _smaller(self, splits: Series) -> Iterator[Series]:
        """Yields the folds again with a ninth and a third of their training rows, for a learning curve.

        They add at most half as many fits again, since a small fit may cost as much as a large one.
        """
        metrics = [metric for metric in splits.metrics if metric.better][:1]
        if splits.folds is None or not metrics:
            return
        other_fits = self.settings.refits + splits.rounds
        rounds = min(splits.rounds, _MOST_REPEATS * MOST_FOLDS, other_fits // 4)  # a quarter for each size
        for steps in (2, 1):
            rows = splits.folds.training_rows / STEP**steps
            yield replace(splits, held_out=None, rounds=rounds, rows=rows, metrics=metrics)

    def _table(self, name: str, rows: Rows) -> Table:
        """Returns these rows with the recipe's columns, in the form that it fits fastest."""
        learner = self.split.fitted[name]
        features = learner.select(rows.features)
        if _needs_no_frame(learner.estimator, features):
            features = np.ascontiguousarray(features.to_numpy())
        if is_tree(learner.estimator) and isinstance(features, np.ndarray) and features.dtype.kind in "if":
            features = features.astype(np.float32)  # else every fit and prediction converts them
        return Table(features, rows.truth, rows.weight, rows.exposure)

    def _member_rows(self, name: str) -> Ints | None:
        """Returns the rows that an averaging ensemble's members are to predict; None for other recipes."""
        target, on_codes = self.dataset.target, self.split.recipes[name].on_codes
        members = members_of(self.split.fitted[name].estimator, target, on_codes=on_codes)
        # A search may choose another number of members in each refit.
        if members is None or not members.averages or _is_searched(self.split.fitted[name].estimator):
            return None
        most = _MOST_MEMBER_CELLS // (len(members.names) * max(1, len(target.classes)))
        rows = len(self.train if self.held_out is None else self.held_out)
        return some_rows(rows, max(_FEWEST_MEMBER_ROWS, min(most, _MOST_MEMBER_ROWS)), self.settings.seed)

    def _curves(
        self, main: Series, result: SeriesResults, sweep: Sweep | None
    ) -> dict[str, dict[str, SeriesResults]]:
        """Returns the series for each point of the curves over the training size and the swept parameter."""
        rounds = min(main.rounds, _MOST_CURVE_ROUNDS)
        point = replace(
            main, rounds=rounds, scores_out_of_bag=main.held_out is None, metrics=main.metrics[:1]
        )
        curves = {}
        if self._sizes:
            curves[TRAINING_ROWS] = self._by_size(point, result)
        if sweep and (parameter := sweep.parameters.get(main.name)):
            curves[sweep.name] = {
                str(value): SeriesResults(
                    replace(
                        point,
                        name=f"{main.name} with {sweep.name}={value}",
                        recipe=main.recipe.with_parameter(parameter, value),
                        parameters_are_checked=False,
                    ),
                    result.like,
                )
                for value in sweep.values
            }
        return curves

    def _by_size(self, point: Series, main: SeriesResults) -> dict[str, SeriesResults]:
        """Returns a series for each training size. The main series serves for its own size."""
        rows = len(self.train)
        main_size = rows if point.rows is None else round(point.rows)
        # Without replacement, a draw of all the rows would be the same in every refit, so sizes are capped.
        sizes = {
            size if point.rows is None else min(size, round(_SPLIT_SHARE * rows)) for size in self._sizes
        }
        points = {}
        # A curve needs two points, so a lone size is joined by the main one.
        for size in sorted(sizes if len(sizes) > 1 else sizes | {main_size}):
            drawn = replace(point, share=size / rows) if point.rows is None else replace(point, rows=size)
            series = replace(drawn, name=f"{point.name} on {size:,} rows")
            points[f"{size:,}"] = main if size == main_size else SeriesResults(series, main.like)
        return points

    def _reference(self, name: str, main: Series) -> SeriesResults | None:
        """Returns the reference model's series. Recipes that read the same columns share one."""
        columns = self.split.fitted[name].columns
        if columns not in self._references:
            held_out = main.held_out if self.evidence_is_held_out else None
            series = reference.series_beside(main, held_out, SUBSAMPLE_SHARE * len(self.train))
            self._references[columns] = (
                SeriesResults(series, reference.output_like(self.split.sample[name])) if series else None
            )
        return self._references[columns]

    def run(self) -> None:
        """Fills `results`. All series advance together, so a time budget shortens them alike."""
        mains = [results.main for results in self.results.values()]
        try:
            self._make_refits(mains)
        except FitHung:
            self.has_hung = True
            for main in mains:
                if main.made < 2:
                    raise did_not_end(main.series.name) from None
            log.warning("A fit did not end within the time budget, after %d refits.", mains[0].tried)

    def _make_refits(self, mains: list[SeriesResults]) -> None:
        """Makes the refits of all series in turn, until they are done or the time budget is spent.

        A recipe that always fails stops the audit. A series that only supports one does not.
        """
        settings, limit = self.settings, self._time_limit()
        required = [result for results in self.results.values() for result in results.of_recipe()]
        optional = [result for results in self.results.values() for result in results.supporting()]
        all_series = list(dict.fromkeys(required + optional))  # recipes may share a reference
        tasks = _interleaved(
            [result.series.rounds for result in all_series], [result in mains for result in all_series]
        )
        work = RefitTasks(self.sampler, [result.series for result in all_series], tasks, settings.seed)
        with (
            closing(results_in_order(work, len(tasks), settings.jobs, settings.scheduler, limit)) as outcomes,
            closing(with_progress(outcomes, len(tasks), quiet=settings.quiet)) as refits,
        ):
            for (place, index), refit in zip(tasks.tolist(), refits, strict=True):
                result = all_series[place]
                result.add(index, refit)
                if _is_hopeless(result) and result in required:
                    raise _always_fails(result)
                if limit and limit.is_spent and _is_fair_stop(mains):
                    log.info(
                        "The time budget ran out after %d of %d refits.", mains[0].tried, settings.refits
                    )
                    break

    def _time_limit(self) -> TimeLimit | None:
        """Returns what the first fits have left of --time-budget, or None if there is no budget."""
        if self.settings.time_budget is None:
            return None
        spent = self.split.fit_seconds
        # A recipe whose first fit was slow needs longer before a refit of it counts as hanging.
        return TimeLimit(self.settings.time_budget - spent, grace=max(GRACE, 4 * spent))


def _is_hopeless(result: SeriesResults) -> bool:
    """Returns whether the series has been tried often enough to give up, without a single success."""
    return not result.made and result.tried == min(_HOPELESS_AFTER, result.series.rounds)


def _interleaved(rounds: list[int], leads: list[bool]) -> Ints:
    """Returns (series, round) for every task, so that all series advance at the same relative pace.

    The first two rounds of each series marked in `leads` come first, since there is no report without them.
    """
    place = np.repeat(np.arange(len(rounds)), rounds)
    index = np.concatenate([np.arange(count) for count in rounds])
    goes_first = np.array(leads)[place] & (index < 2)
    share_done = index / np.array(rounds)[place]
    progress = np.where(goes_first, index - 2, share_done)  # negative, so ahead of every share
    return np.column_stack([place, index])[np.argsort(progress, kind="stable")]


def _is_fair_stop(mains: list[SeriesResults]) -> bool:
    """Returns whether every recipe has had the same training sets, and enough to show a variance."""
    return all(result.made >= 2 and result.tried == mains[0].tried for result in mains)


def _always_fails(result: SeriesResults) -> InputError:
    """Returns the error for a series in which no refit succeeded, with the likely remedy."""
    series = result.series
    if not series.parameters_are_checked:
        fix = f"Leave that value out of {flag('sweep')}."
    elif series.rows is None and series.share == 1:
        fix = (
            f"If it cannot take copies of a row, add {flag('subsample')}; else make it accept unseen values."
        )
    else:
        fix = (
            f"Give it more rows with a larger {flag('train_size')}, or make it accept values that it did "
            "not train on."
        )
    return InputError(
        f"The recipe {series.name} failed in all of {result.tried} refits. {result.first_error} {fix}"
    )


def _is_searched(estimator: Any) -> bool:
    """Returns whether any part of a fitted estimator is a search over parameters."""
    return any(hasattr(part, "best_estimator_") for part in parts_of(estimator))


def _needs_no_frame(estimator: Any, features: Any) -> bool:
    """Returns whether the estimator gives the same fit on a plain array as on this data frame.

    That is worth knowing, since scikit-learn takes longer to check a small frame than to fit a tree on it.
    """
    module = type(estimator).__module__
    return (
        hasattr(features, "columns")
        and module.startswith("sklearn.")
        and "hist_gradient_boosting" not in module
        and len(parts_of(estimator)) == 1
        and all(isinstance(dtype, np.dtype) and dtype.kind in "if" for dtype in features.dtypes)
    )
