"""The whole audit on one screen."""

from functools import partial

from reportgen.analysis.diagnostics import assess_predictions
from reportgen.analysis.groups.repeats import split_with_repeats
from reportgen.analysis.split import split_and_fit
from reportgen.analysis.training import assess_training
from reportgen.findings.review import with_findings
from reportgen.history.changes import with_changes, with_finding_changes
from reportgen.history.store import latest_run
from reportgen.inputs.assemble import read_dataset
from reportgen.inputs.decisions import check_decisions
from reportgen.inputs.models.metrics import check_metrics
from reportgen.inputs.provenance import provenance_of, review_of
from reportgen.result.audit import Result
from reportgen.settings import Settings
from reportgen.stats.resampling.plan import Plan
from reportgen.verdict.judging import with_verdict
from reportgen.verdict.requirements import (
    check_requirements,
    is_required_in,
    metrics_named,
    parse_requirements,
)


def run_audit(settings: Settings) -> Result:
    """Settings to result. Writes nothing."""
    requirements = parse_requirements(settings.require)
    review = review_of(settings)
    previous = latest_run(settings.history) if settings.history else None
    plan = Plan(settings.method, settings.resamples, settings.confidence, settings.seed, settings.jobs)

    dataset, split = split_with_repeats(read_dataset(settings), partial(split_and_fit, settings=settings))
    scored = split.scored
    check_decisions(
        settings, split.sample[dataset.reviewed], is_scored=dataset.reviewed in scored.predictions
    )
    metrics = check_metrics(
        settings.metric,
        metrics_named(requirements),
        split.sample,
        scored.weight,
        scored.times is not None,
        dataset.target,
    )
    infos = [metric.info for metric in metrics]
    check_requirements(requirements, infos, dataset.models, dataset.reviewed, scored.by, dataset.references)

    training, with_training = assess_training(dataset, split, metrics, plan, settings)
    is_required = partial(is_required_in, requirements)
    result = Result(
        task=dataset.target.task.name,
        rows=scored.cases,
        reviewed=dataset.reviewed,
        metrics=infos,
        review=review,
        provenance=provenance_of(settings, dataset),
        **assess_predictions(dataset, split, metrics, plan, is_required, with_training) | training,
    )
    result = with_findings(with_changes(result, previous), settings.waive)
    return with_verdict(with_finding_changes(result, previous), requirements)
