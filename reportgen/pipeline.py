"""The whole audit on one screen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap

from reportgen.analysis.diagnostics import assess_predictions
from reportgen.analysis.groups.new_groups import OpenColumn, open_columns, with_clusters
from reportgen.analysis.groups.repeats import split_with_repeats
from reportgen.analysis.monitoring.profile import today_of
from reportgen.analysis.monitoring.unlabelled import assess_unlabelled
from reportgen.analysis.progress import calls_counted
from reportgen.analysis.split import Split, split_and_fit
from reportgen.analysis.training import assess_training
from reportgen.findings.common.review import with_findings
from reportgen.history.changes import with_changes, with_finding_changes
from reportgen.history.earlier import Earlier
from reportgen.history.reference import Reference
from reportgen.inputs.assemble import read_dataset
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.decisions import check_decisions
from reportgen.inputs.models.metrics import check_metrics
from reportgen.inputs.provenance import provenance_of, review_of
from reportgen.inputs.unused_options import unused_options
from reportgen.result.audit import Result
from reportgen.result.data import DEPENDENT_ROWS
from reportgen.result.voice import in_voice_of, in_words_of
from reportgen.settings import Settings
from reportgen.stats.resampling.plan import Plan
from reportgen.verdict.both_readings import Reading, with_readings, with_wider_intervals
from reportgen.verdict.judging import with_verdict
from reportgen.verdict.requirements import (
    Criterion,
    check_requirements,
    is_required_in,
    metrics_named,
    parse_requirements,
)
from reportgen.wording import in_language


@dataclass(frozen=True)
class _Measured:
    """The figures, and the steps that still need the rows."""

    result: Result
    compare: Callable[[Result, Earlier], Result]
    """Sets the figures against earlier runs."""


def run_audit(settings: Settings) -> Result:
    """Settings to result. Writes nothing."""
    requirements = parse_requirements(settings.require)
    with in_language(settings.language):
        earlier = Earlier.of(settings)
        reference = Reference(settings, lambda table, like: _measured(table, [], like)[0].result)
        known = reference.alone or earlier.last
        with reference.problem_added():
            measured, for_new_groups = _measured(settings, requirements, known)
        if fixed := reference.like(measured.result):
            earlier = replace(earlier, reference=fixed, reference_is_training=reference.is_training(fixed))

    def judged(figures: _Measured, waive: Mapping[str, str], hidden_effect: float = 1) -> Result:
        result = with_wider_intervals(figures.compare(figures.result, earlier), hidden_effect)
        return with_verdict(with_finding_changes(with_findings(result, waive), earlier), requirements)

    def reading(column: OpenColumn, figures: _Measured) -> Reading:
        # The first reading has dealt with the other columns that go together.
        waive = {**settings.waive, DEPENDENT_ROWS: column.name}
        requirements = judged(figures, waive, column.hidden_effect).requirements
        return Reading(column.name, column.has_gaps, requirements)

    with in_voice_of(measured.result):
        return with_readings(judged(measured, settings.waive), starmap(reading, for_new_groups))


def _measured(
    settings: Settings, requirements: Sequence[Criterion], earlier: Result | None
) -> tuple[_Measured, Iterator[tuple[OpenColumn, _Measured]]]:
    """Returns the figures; and, on demand, the same with the groups of each open column resampled."""
    plan = Plan(settings.method, settings.resamples, settings.confidence, settings.seed, settings.jobs)
    review, dataset = review_of(settings), read_dataset(settings, earlier)
    fit = partial(split_and_fit, settings=settings)
    dataset, split = (dataset, fit(dataset)) if dataset.is_unlabelled else split_with_repeats(dataset, fit)
    rows, reviewed = split.scored, dataset.reviewed
    check_decisions(settings, split.sample[reviewed], is_scored=reviewed in rows.predictions)
    named = metrics_named(requirements)
    metrics = check_metrics(
        settings.metric, named, split.sample, rows.weight, rows.times is not None, dataset.target
    )
    with in_words_of(
        review, dataset.target.name, dataset.target.positive, are_items=not dataset.target.task.has_truth
    ):
        infos = [metric.info for metric in metrics]
    check_requirements(
        requirements,
        infos,
        dataset.models,
        reviewed,
        rows.by,
        dataset.references,
        has_reference=settings.reference is not None,
    )

    provenance, is_required = provenance_of(settings, dataset), partial(is_required_in, requirements)
    trained = None if dataset.is_unlabelled else assess_training(dataset, split, metrics, plan, settings)

    def measure(dataset: Dataset, split: Split) -> _Measured:
        today = today_of(dataset, split.scored, plan)
        if trained is None:
            fields = assess_unlabelled(dataset, today)
        else:
            training, noise = trained
            quiet = settings.quiet or not any(metric.is_users for metric in metrics)
            with calls_counted(plan, quiet=quiet) as counting:
                fields = assess_predictions(dataset, split, metrics, counting, is_required, noise) | training
        result = Result(
            task=dataset.target.task.name,
            rows=rows.cases,
            reviewed=reviewed,
            metrics=infos,
            unused_options=unused_options(settings, dataset),
            review=review,
            provenance=provenance,
            **fields,
        )
        if reviewed not in rows.predictions:
            return _Measured(result, partial(with_changes, metrics=metrics, today=None, scored=None))
        scored = replace(today, rows=split.scored)
        return _Measured(result, partial(with_changes, metrics=metrics, today=today, scored=scored))

    def for_new_groups() -> Iterator[tuple[OpenColumn, _Measured]]:
        for column in open_columns(dataset, rows):
            clustered, scored = with_clusters(dataset, rows, column)
            yield column, measure(clustered, replace(split, scored=scored))

    return measure(dataset, split), for_new_groups()
