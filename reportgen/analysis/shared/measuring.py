"""Runs every topic's analysis, and joins the topics' parts into one result.

A topic's module, `analysis/NAME.py` or `analysis/NAME/__init__.py`, provides:

- `applies(context) -> bool`, which says whether there is anything to measure;
- `measure(context) -> NamePart`, which is called only if there is.

Two more names are optional:

- `compare(context, now, earlier) -> NamePart` sets this run against earlier ones. `now` is the result as
  measured, with the comparisons of the topics before. The part that is returned replaces the measured one.
- `IS_ABOUT_TRAINING = True` marks a topic that studies how the models were trained, or runs them again. It is
  measured first, and is not measured again when the scored rows are resampled by another column.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.new_groups import OpenColumn
from reportgen.history.earlier import Earlier
from reportgen.result.audit import Result
from reportgen.result.base import Part
from reportgen.result.data import ModelInfo
from reportgen.result.provenance import Provenance, Review, UnusedOption
from reportgen.result.runs import TOPICS_OF_ALL_RUNS
from reportgen.result.scores import MetricInfo, WithEstimates
from reportgen.result.topics import TOPICS, topics_in

_NEVER_COMPARED = frozenset(
    {"boosting", "calibration", "error_overlap", "intervals", "residuals", "slices", "thresholds", "timeline"}
)
"""The costly topics of which nothing is read from an earlier run."""


@dataclass(frozen=True, eq=False)
class Heading:
    """The fields of a result that belong to no topic, and that reading the input has settled."""

    metrics: list[MetricInfo]
    review: Review
    provenance: Provenance
    unused_options: list[UnusedOption]


@dataclass(frozen=True, eq=False)
class Measured:
    """The figures of an audit, topic by topic, with the context that they were computed from."""

    context: Context
    heading: Heading
    parts: Mapping[str, Part]
    """The part of each topic that applies, by the topic's name."""

    @cached_property
    def result(self) -> Result:
        """The parts as one result, as yet without findings or a verdict.

        Each field belongs to one part, except the estimates: those are put end to end in the topics' order.
        """
        parts = [self.parts[topic] for topic in TOPICS if topic in self.parts]
        scoring = [part for part in parts if isinstance(part, WithEstimates)]
        context, heading = self.context, self.heading
        return Result(
            task=context.task.name,
            rows=context.split.scored.cases,
            reviewed=context.reviewed,
            models=[_with_skipped_metrics(model, context) for model in context.dataset.models],
            metrics=heading.metrics,
            review=heading.review,
            provenance=heading.provenance,
            unused_options=heading.unused_options,
            estimates=[estimate for part in scoring for estimate in part.estimates],
            fit_estimates=[estimate for part in scoring for estimate in part.fit_estimates],
            **{
                name: value
                for part in parts
                for name, value in part
                if name not in WithEstimates.model_fields
            },
        )


def measure_topics(context: Context, heading: Heading, without: Collection[str] = ()) -> Measured:
    """Returns the figures of every topic that applies, but for those in `without`."""
    # The refits come first, so that their progress bar has gone before that of the user's metrics appears.
    of_training = _parts(context, _topics(about_training=True), without)
    return Measured(context, heading, of_training | _parts_of_scored_rows(context, without))


def measure_to_compare(context: Context, heading: Heading) -> Result:
    """Returns the figures of a table that is only compared with another, and gets no report of its own."""
    return measure_topics(context, heading, without=_NEVER_COMPARED).result


def measure_for_new_groups(measured: Measured, column: OpenColumn) -> Measured:
    """Returns the figures with the column's groups resampled. No model is fitted or run again."""
    about_training = _topics(about_training=True)
    kept = {topic: part for topic, part in measured.parts.items() if topic in about_training}
    context = measured.context.for_new_groups(column)
    return Measured(context, measured.heading, kept | _parts_of_scored_rows(context))


def with_each_other_run(context: Context, result: Result) -> Iterator[Result]:
    """Yields the result with each further training run in the topics that study one model's predictions."""
    topics = _topics(about_training=False)
    of_one_run = {topic: module for topic, module in topics.items() if topic not in TOPICS_OF_ALL_RUNS}
    for place in range(1, max(len(model.runs) for model in result.models)):
        parts = _parts(context.of_run(place), of_one_run).values()
        fields = {name: value for part in parts for name, value in part}
        yield result.model_copy(
            update={name: fields[name] for name in fields.keys() - WithEstimates.model_fields}
        )


def compare_topics(measured: Measured, earlier: Earlier) -> Result:
    """Returns the result with what has changed since the earlier runs."""
    for topic, module in topics_in("reportgen.analysis").items():
        if topic in measured.parts and hasattr(module, "compare"):
            part = module.compare(measured.context, measured.result, earlier)
            measured = replace(measured, parts={**measured.parts, topic: part})
    return measured.result


def _topics(*, about_training: bool) -> dict[str, ModuleType]:
    """Returns the modules of the topics that are about training, or of the others."""
    return {
        topic: module
        for topic, module in topics_in("reportgen.analysis").items()
        if getattr(module, "IS_ABOUT_TRAINING", False) == about_training
    }


def _parts(
    context: Context, topics: Mapping[str, ModuleType], without: Collection[str] = ()
) -> dict[str, Part]:
    """Returns the part of each of these topics that applies."""
    parts = {}
    for topic, module in topics.items():
        seen = context if topic in TOPICS_OF_ALL_RUNS else context.of_first_runs
        if topic not in without and module.applies(seen):
            parts[topic] = module.measure(seen)
    return parts


def _parts_of_scored_rows(context: Context, without: Collection[str] = ()) -> dict[str, Part]:
    """Returns the parts of the topics that are not about training, and shows progress meanwhile."""
    with context.calls.shown():
        return _parts(context, _topics(about_training=False), without)


def _with_skipped_metrics(model: ModelInfo, context: Context) -> ModelInfo:
    """Returns the model's description, with the reason for each metric that its output cannot give."""
    output = context.split.sample.get(model.name)
    if output is None or not context.is_labelled:
        return model
    reasons = {metric.name: metric.why_not(output) for metric in context.metrics}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    return model.model_copy(update={"skipped_metrics": model.skipped_metrics | skipped})
