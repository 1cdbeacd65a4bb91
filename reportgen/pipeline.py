"""The whole audit on one screen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from reportgen.analysis.diagnostics import assess_predictions
from reportgen.analysis.groups.repeats import split_with_repeats
from reportgen.analysis.monitoring.profile import today_of
from reportgen.analysis.monitoring.unlabelled import assess_unlabelled
from reportgen.analysis.progress import calls_counted
from reportgen.analysis.split import split_and_fit
from reportgen.analysis.training import assess_training
from reportgen.findings.review import with_findings
from reportgen.history.changes import with_changes, with_finding_changes
from reportgen.history.earlier import Earlier
from reportgen.history.reference import reference_of
from reportgen.inputs.assemble import read_dataset
from reportgen.inputs.decisions import check_decisions
from reportgen.inputs.models.metrics import check_metrics
from reportgen.inputs.provenance import provenance_of, review_of
from reportgen.inputs.unused_options import unused_options
from reportgen.result.audit import Result
from reportgen.result.voice import in_voice_of, in_words_of
from reportgen.settings import Settings
from reportgen.stats.resampling.plan import Plan
from reportgen.verdict.judging import with_verdict
from reportgen.verdict.requirements import (
    Criterion,
    check_requirements,
    is_required_in,
    metrics_named,
    parse_requirements,
)
from reportgen.wording import in_language


def run_audit(settings: Settings) -> Result:
    """Settings to result. Writes nothing."""
    requirements = parse_requirements(settings.require)
    with in_language(settings.language):
        earlier = Earlier.of(settings, reference_of(settings, lambda table: _measured(table, [], None)[0]))
        result, compare = _measured(settings, requirements, earlier.any)
    with in_voice_of(result):
        result = with_findings(compare(result, earlier), settings.waive)
        return with_verdict(with_finding_changes(result, earlier), requirements)


def _measured(
    settings: Settings, requirements: Sequence[Criterion], earlier: Result | None
) -> tuple[Result, Callable[[Result, Earlier], Result]]:
    """The figures; and, since it needs the rows, the step that sets them against earlier runs."""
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

    today = today_of(dataset, rows, plan)
    if dataset.is_unlabelled:
        fields = assess_unlabelled(dataset, today)
    else:
        training, with_training = assess_training(dataset, split, metrics, plan, settings)
        is_required = partial(is_required_in, requirements)
        with calls_counted(quiet=settings.quiet or not any(metric.is_users for metric in metrics)):
            fields = assess_predictions(dataset, split, metrics, plan, is_required, with_training) | training
    result = Result(
        task=dataset.target.task.name,
        rows=rows.cases,
        reviewed=reviewed,
        metrics=infos,
        unused_options=unused_options(settings, dataset),
        review=review,
        provenance=provenance_of(settings, dataset),
        **fields,
    )
    if reviewed not in rows.predictions:
        return result, partial(with_changes, metrics=metrics, today=None, scored=None)
    return result, partial(with_changes, metrics=metrics, today=today, scored=replace(today, rows=rows))
