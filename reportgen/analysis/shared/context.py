"""The one argument of every topic's analysis: the checked input, and what several topics compute from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from reportgen.analysis.shared.cross_validation import CrossValidation
from reportgen.analysis.shared.new_groups import OpenColumn, with_clusters
from reportgen.analysis.shared.operating_points import OperatingPoints
from reportgen.analysis.shared.outputs import Outputs, without_watched_id
from reportgen.analysis.shared.pooling import Pooling
from reportgen.analysis.shared.progress import CallCounter
from reportgen.analysis.shared.refitted import Refits
from reportgen.analysis.shared.scoring import MainMetric, ScoredModel, bootstrap_for
from reportgen.analysis.shared.split import Split
from reportgen.analysis.shared.unseen import Unseen
from reportgen.inputs.dataset import Dataset, Rows, Target
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.changes import DropCriteria
from reportgen.settings import Settings
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks.base import Task

_MOST_RIVALS_DRAWN = 4


@dataclass(frozen=True, eq=False)
class Context:
    """One audit's input. Each cached property is computed when a topic first asks for it, and only once."""

    settings: Settings
    dataset: Dataset
    split: Split
    metrics: Sequence[Definition]
    """The metrics to report, the headline first."""
    required_by_column: Mapping[str, Sequence[Definition]]
    """For each --by column, the metrics that a requirement judges on every one of its values."""
    plan: Plan
    calls: CallCounter
    """Shows the progress of the user's own metric functions, whose calls `plan` reports to it."""
    named_rivals: Collection[tuple[str, str]]
    """The rival and the metric of each requirement that compares the reviewed model with another."""
    drop_criteria: DropCriteria = field(default_factory=DropCriteria)
    prediction_limits: Mapping[str, int | None] = field(default_factory=dict)
    """To repeat an audit exactly, each model's `Reliance.prediction_limit` in it. No model is then timed."""
    original: "Context | None" = None
    """The context that `for_new_groups` made this one from. Its refits serve here too."""

    def for_new_groups(self, column: OpenColumn) -> "Context":
        """Returns the same audit with the column's groups resampled, as if it had been given to --cluster."""
        dataset, rows = with_clusters(self.dataset, self.split.scored, column)
        return replace(self, dataset=dataset, split=replace(self.split, scored=rows), original=self)

    @cached_property
    def of_first_runs(self) -> "Context":
        """The same audit with each group's first run in its place, for topics that study a single model."""
        return self.of_run(0) if self.has_runs else self

    def of_run(self, place: int) -> "Context":
        """Returns the audit of each group's run at this place. A smaller group starts over."""

        def single_runs(rows: Rows) -> Rows:
            runs = {name: model.each_run for name, model in rows.predictions.items()}
            return replace(rows, predictions={name: each[place % len(each)] for name, each in runs.items()})

        everyone = self.dataset.everyone
        dataset = replace(self.dataset, everyone=None if everyone is None else single_runs(everyone))
        split = replace(self.split, scored=single_runs(self.split.scored))
        return replace(
            self, dataset=dataset, split=split, original=self.original and self.original.of_run(place)
        )

    @property
    def has_runs(self) -> bool:
        """Whether some model is a group of training runs."""
        return any(model.runs for model in self.rows.predictions.values())

    @property
    def target(self) -> Target:
        return self.dataset.target

    @property
    def task(self) -> Task:
        return self.dataset.target.task

    @property
    def reviewed(self) -> str:
        """The name of the model under review."""
        return self.dataset.reviewed

    @property
    def rows(self) -> Rows:
        """The rows that are scored, or all the rows if none is left to score."""
        return self.split.scored if len(self.split.scored) else self.dataset.rows

    @property
    def is_labelled(self) -> bool:
        """Whether any outcome is known. If not, `rows.truth` is a stand-in and must not be looked at."""
        return not self.dataset.is_unlabelled

    @property
    def has_predictions(self) -> bool:
        """Whether the reviewed model has predicted the rows, which a recipe without a holdout has not."""
        return self.reviewed in self.rows.predictions

    @property
    def is_scored(self) -> bool:
        """Whether the reviewed model has predictions and outcomes to score them on, as `scored` needs."""
        return self.is_labelled and self.has_predictions

    @cached_property
    def bootstrap(self) -> Bootstrap:
        """The resamples of `rows`. All models and metrics share them, so every comparison is paired."""
        return bootstrap_for(self.rows, self.plan)

    @property
    def predictions(self) -> Predictions:
        """The reviewed model's predictions of `rows`, with the truth beside them."""
        return self.rows.predictions[self.reviewed]

    @cached_property
    def scored(self) -> ScoredModel:
        """The reviewed model with the draws of each metric."""
        return self.score(self.reviewed, self.predictions)

    def score(self, model: str, predictions: Predictions) -> ScoredModel:
        """Returns a model's predictions of `rows` with the draws of each metric."""
        folds = self.cross_validation
        widen = partial(folds.widened, model) if folds else None
        return ScoredModel(predictions, self.bootstrap, self.metrics, widen=widen)

    def score_part(
        self, model: str, members: Ints, bootstrap: Bootstrap, metrics: Sequence[Definition]
    ) -> ScoredModel:
        """Returns any model's scores on the rows at the positions `members`, under their own bootstrap."""
        folds, predictions = self.cross_validation, self.rows.predictions[model].take(members)
        widen = partial(folds.widened, model, members=members) if folds else None
        return ScoredModel(predictions, bootstrap, metrics, is_part=True, widen=widen)

    def comparisons_with(self, rival: str, metric: Definition) -> int:
        """Returns for how many comparisons the reviewed model's difference from a rival must allow.

        One that a requirement names was chosen before the data were seen, so it stands alone.
        """
        return 1 if (rival, metric.name) in self.named_rivals else len(self.dataset.models) - 1

    @cached_property
    def main_metric(self) -> MainMetric | None:
        """The metric that judges single rows, slices and periods; None if no metric is defined."""
        return MainMetric.of(self.scored) if self.is_scored else None

    @property
    def rivals(self) -> dict[str, Predictions]:
        """The other models' predictions of `rows`."""
        return {name: model for name, model in self.rows.predictions.items() if name != self.reviewed}

    def rivals_to_draw(self, *, need_probabilities: bool) -> dict[str, Predictions]:
        """Returns the first few rivals that have scores, or probabilities: as many as a chart can hold."""
        usable = [
            (name, model)
            for name, model in self.rivals.items()
            if (model.is_probability if need_probabilities else model.score is not None)
        ]
        return dict(usable[:_MOST_RIVALS_DRAWN])

    @cached_property
    def operating_points(self) -> OperatingPoints | None:
        """The reviewed model's binary score at many thresholds; None without such a score."""
        return OperatingPoints.of(self.predictions, self.bootstrap, is_fine=self.target.costs is not None)

    @cached_property
    def poolings(self) -> list[Pooling]:
        """For each --by column, which of its values get a slice of their own."""
        dataset, rows = self.dataset, self.rows
        labelled = rows if self.split.which == "holdout" else dataset.left_out.labelled or rows
        cluster_column = dataset.sampling.cluster_name if dataset.sampling.cluster_choice == "given" else None
        return [
            Pooling(
                column,
                slicing,
                labelled.by[column],
                rows.times,
                labelled.times,
                are_clusters=column == cluster_column,
            )
            for column, slicing in rows.by.items()
        ]

    @cached_property
    def outputs(self) -> Outputs:
        """All of the reviewed model's predictions, including those of rows that have no outcome yet."""
        everyone = self.dataset.everyone
        rows, bootstrap = self.rows, self.bootstrap
        if everyone:
            rows, bootstrap = everyone, bootstrap_for(everyone, self.plan)
        return Outputs(
            self.reviewed, without_watched_id(rows, self.dataset), self.target.classes, bootstrap.uncensored
        )

    @cached_property
    def refits(self) -> Refits | None:
        """The refits of every recipe, which take most of an audit's time; None without a recipe."""
        if self.original:
            return self.original.refits
        if not self.split.recipes:
            return None
        return Refits.run(self.dataset, self.split, self.metrics, self.settings, self.plan)

    @cached_property
    def cross_validation(self) -> CrossValidation | None:
        """The folds of the user's own cross-validation; None without --fold."""
        if self.original:
            return self.original.cross_validation
        if not self.is_labelled or self.rows.fold is None:
            return None
        return CrossValidation(self.dataset, self.rows)

    @cached_property
    def fitted_models(self) -> list[Unseen]:
        """Each model that can be run again, beside rows that it was not trained on."""
        if not self.is_labelled:
            return []
        seed, budget = self.plan.seed, self.settings.time_budget
        return [Unseen(name, self.split, self.target, seed, budget) for name in self.split.fitted]
