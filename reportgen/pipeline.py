"""The whole audit on one screen: read, measure, compare, find, judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.mistakes import mistakes_of
from reportgen.analysis.refits.options import refuse_unused_options
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.measuring import (
    Heading,
    Measured,
    compare_topics,
    measure_for_new_groups,
    measure_to_compare,
    measure_topics,
    with_each_other_run,
)
from reportgen.analysis.shared.new_groups import open_columns
from reportgen.analysis.shared.progress import CallCounter
from reportgen.analysis.shared.repeats import split_with_repeats
from reportgen.findings.common.new_and_gone import with_finding_changes
from reportgen.findings.common.review import with_findings
from reportgen.history.earlier import Earlier
from reportgen.history.reference import Reference
from reportgen.inputs.assemble import read_dataset
from reportgen.inputs.decisions import check_decisions
from reportgen.inputs.models.metrics import check_metrics
from reportgen.inputs.provenance import provenance_of, review_of
from reportgen.inputs.unused_options import unused_options
from reportgen.result.audit import Result
from reportgen.result.data import DEPENDENT_ROWS
from reportgen.result.voice import in_voice_of, in_words_of
from reportgen.settings import Settings
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.threads import using_jobs
from reportgen.verdict.both_readings import Reading, with_readings, with_wider_intervals
from reportgen.verdict.judging import with_verdict
from reportgen.verdict.requirements import (
    Criterion,
    drop_criteria,
    is_required_in,
    metrics_named,
    parse_requirements,
    rivals_named,
)
from reportgen.verdict.validation import check_requirements
from reportgen.wording import in_language


def run_audit(
    settings: Settings,
    take_mistakes: Callable[[pd.DataFrame], None] | None = None,
    *,
    repeats: Result | None = None,
) -> Result:
    """Returns the result of the audit that the settings describe. Nothing is written.

    `take_mistakes` is given the rows, worst first. They leave by that way alone, and never in the result.
    If the audit `repeats` another, a slow model gets as much work as it did there, whatever its pace here.
    """
    criteria = parse_requirements(settings.require)
    _keep_freed_memory()
    with in_language(settings.language), using_jobs(settings.jobs):
        earlier = Earlier.of(settings)
        reference = Reference(settings, audit_table=measure_reference)
        with reference.problem_added():
            like = reference.alone or earlier.last
            context, heading = read(settings, criteria, like, names_rows=take_mistakes is not None)
            if repeats:
                limits = {one.model: one.prediction_limit for one in repeats.reliance}
                context = replace(context, prediction_limits=limits)
            measured = measure_topics(context, heading)
        if take_mistakes:
            take_mistakes(mistakes_of(context))
        earlier = reference.added_to(earlier, measured.result)
    with in_voice_of(measured.result), using_jobs(settings.jobs):
        result = compare_topics(measured, earlier)
        result = find(result, context, earlier, settings.waive)
        result = with_verdict(result, criteria)
        return with_readings(result, readings_for_new_groups(measured, earlier, criteria))


def _keep_freed_memory() -> None:
    """Has glibc reuse the memory of temporary arrays, which saves a quarter of the time on a large table.

    It returns to the system any free memory beyond twice the largest block that was ever freed, counting
    blocks of up to 32 MiB (see mallopt(3)). Each array then starts by faulting its pages in again. So one
    such block is reserved and freed, without being touched.
    """
    np.empty(31 << 20, dtype=np.uint8)


def find_mistakes(settings: Settings) -> pd.DataFrame:
    """Returns the rows, worst first, without the rest of the audit."""
    context, _heading = read(settings, criteria=[], like=None, names_rows=True)
    return mistakes_of(context)


def read(
    settings: Settings, criteria: Sequence[Criterion], like: Result | None, *, names_rows: bool = False
) -> tuple[Context, Heading]:
    """Returns the checked input, split and with each recipe fitted once, and the heading of its result.

    A table without any truth takes its task and its classes from `like`.
    """
    review = review_of(settings)
    dataset, split = split_with_repeats(read_dataset(settings, like, names_rows=names_rows), settings)
    rows, target, reviewed = split.scored, dataset.target, dataset.reviewed
    check_decisions(settings, split.sample[reviewed], is_scored=reviewed in rows.predictions)
    named = metrics_named(criteria)
    metrics = check_metrics(settings.metric, named, split.sample, rows.weight, rows.times is not None, target)
    with in_words_of(review, target.name, target.positive, are_items=not target.task.has_truth):
        infos = [metric.info for metric in metrics]
    has_reference = settings.reference is not None
    check_requirements(
        criteria,
        infos,
        dataset.models,
        reviewed,
        rows.by,
        dataset.protected.references,
        has_reference=has_reference,
    )
    if not split.recipes and not dataset.is_unlabelled:
        refuse_unused_options(settings)

    required = {
        column: [metric for metric in metrics if is_required_in(criteria, metric.name, column)]
        for column in rows.by
    }
    calls = CallCounter(quiet=settings.quiet or not any(metric.is_users for metric in metrics))
    plan = Plan(
        settings.method, settings.resamples, settings.confidence, settings.seed, settings.jobs, calls.count
    )
    heading = Heading(infos, review, provenance_of(settings, dataset), unused_options(settings, dataset))
    names = [model.name for model in dataset.models]
    rivals = rivals_named(criteria, infos, names, reviewed, has_reference=has_reference)
    drops = drop_criteria(criteria, infos)
    return Context(settings, dataset, split, metrics, required, plan, calls, rivals, drops), heading


def find(result: Result, context: Context, earlier: Earlier, waive: Mapping[str, str]) -> Result:
    """Returns the result with its findings, and with those that are new or gone since the last run."""
    result = with_findings(result, waive, other_runs=list(with_each_other_run(context, result)))
    return with_finding_changes(result, earlier.run_to_compare(result))


def readings_for_new_groups(
    measured: Measured, earlier: Earlier, criteria: Sequence[Criterion]
) -> Iterator[Reading]:
    """Yields the audit's judgement again for each column whose groups may have to be resampled.

    Each costs as much as the audit without its refits, so it is made only when it is asked for.
    """
    context = measured.context
    for column in open_columns(context.dataset, context.split.scored):
        again = measure_for_new_groups(measured, column)
        result = compare_topics(again, earlier)
        result = with_wider_intervals(result, column.hidden_effect)
        # The first judgement has dealt with the other columns whose rows go together.
        result = find(result, again.context, earlier, {**context.settings.waive, DEPENDENT_ROWS: column.name})
        yield Reading(column.name, column.has_gaps, with_verdict(result, criteria).requirements)


def measure_reference(settings: Settings, like: Result | None) -> Result:
    """Returns the figures of a table that is given as --reference, which is measured and never judged."""
    context, heading = read(settings, criteria=[], like=like)
    return measure_to_compare(context, heading)
