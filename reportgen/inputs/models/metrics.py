"""The metrics that were asked for, checked against what the models give."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.task import Kind
from reportgen.inputs.dataset import Target
from reportgen.inputs.models.own_metric import Metric as OwnMetric
from reportgen.inputs.models.own_metric import asks_for_margins, own_metric
from reportgen.inputs.names import find_labels, listing, metric_key, number_in, quote
from reportgen.inputs.shapes.counts import too_many_to_repeat
from reportgen.metrics.agreement import quadratic_kappa_on
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.decisions import COST, cost_at
from reportgen.metrics.definition import Definition
from reportgen.metrics.follow_up import C_INDEX
from reportgen.metrics.marks import pass_at_named
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.top_classes import top_accuracy_named
from reportgen.stats.arrays import Floats
from reportgen.tasks import task_of
from reportgen.wording import in_english

_MOST_SUGGESTIONS = 4
_OTHER_NAMES = {other: metric.name for metric in METRICS.values() for other in metric.other_names}


def check_metrics(
    asked: Sequence[Any],
    required_names: Sequence[str],
    sample: Mapping[str, Predictions],
    weight: Floats | None = None,
    is_counted: bool = False,
    target: Target | None = None,
) -> list[Definition]:
    """Returns the metrics to report, the headline first: those asked for or the defaults, and any required.

    `sample` holds each model's predictions, those of the model under review first.
    """
    reviewed = next(iter(sample.values()))
    metrics = _asked_metrics(asked, sample, weight, is_counted) or _default_metrics(sample)
    for required in required_names:
        if f"own_{required.lower()}" in metrics:
            raise InputError(
                f"A requirement names {required}, which is both your metric and one of reportgen's. Give "
                f"yours another name, or require own_{required}."
            )
        if metric_key(required) not in map(metric_key, metrics):
            metric = _required_metric(required, reviewed, list(metrics))
            metrics[metric.name] = metric
    task = task_of(reviewed)
    if task.has_exposure and any(metric.depends_on_row_size for metric in metrics.values()):
        headline = task.headline(has_scores=False)  # it compares periods and runs, as a deviance cannot
        metrics.setdefault(headline.name, headline)
    if target and target.costs and not COST.lack(reviewed):
        metrics.setdefault(COST.name, COST)
    return [suited_to(target, metric) if target else metric for metric in metrics.values()]


def _asked_metrics(
    asked: Sequence[Any], sample: Mapping[str, Predictions], weight: Floats | None, is_counted: bool
) -> dict[str, Definition]:
    """Returns the metrics of `--metric`. The first must suit the model under review, the rest any model."""
    name, reviewed = next(iter(sample.items()))
    task = task_of(reviewed)
    metrics: dict[str, Definition] = {}
    for label, item in _each(asked):
        is_own = not _is_name(item)
        if is_own and is_counted:
            raise too_many_to_repeat("Your own metric")
        if is_own and not task.is_of_one_value:
            raise InputError(f"Your own metric cannot be used for {task.kind}. {_choices(reviewed)}")
        metric = own_metric(item, label, sample, weight) if is_own else _metric_for(reviewed, item)
        if is_own and metric.name in metrics:
            raise InputError(
                f"Two metrics are called {quote(metric.name)}. Name them in a dict of name: function."
            )
        reason, is_headline = _why_not(metric, reviewed), not metrics
        if reason and (is_headline or all(metric.why_not(model) for model in sample.values())):
            raise InputError(
                f"{metric.name} cannot be given for {quote(name)}: {reason}. {_choices(reviewed)}"
            )
        metrics.setdefault(metric.name, metric)
    return metrics


def _why_not(metric: Definition, model: Predictions) -> str | None:
    """Returns why the model cannot give the metric, for the message of an error."""
    with in_english():
        return metric.why_not(model)


def _default_metrics(sample: Mapping[str, Predictions]) -> dict[str, Definition]:
    """Returns the task's headline, and each of its default metrics that some model can give."""
    reviewed = next(iter(sample.values()))
    task = task_of(reviewed)
    possible = [metric for metric in task.default_metrics() if not all(map(metric.lack, sample.values()))]
    if not C_INDEX.lack(reviewed):
        possible.insert(0, C_INDEX)
    if own := task.own_metrics(reviewed):
        return {metric.name: metric for metric in (*own, *(each for each in possible if each.needs_samples))}
    headline = task.headline(has_scores=reviewed.score is not None)
    return {metric.name: task.version_of(metric, reviewed) for metric in (headline, *possible)}


def _metric_for(model: Predictions, name: str, also: Sequence[str] = ()) -> Definition:
    """Returns the metric of this name: one of the model's own measures, or else a built-in one."""
    task = task_of(model)
    own = {metric_key(metric.name): metric for metric in task.own_metrics(model)}
    return own.get(metric_key(name)) or task.version_of(named_metric(name, [*also, *own]), model)


def _required_metric(name: str, reviewed: Predictions, chosen: Sequence[str]) -> Definition:
    """Returns the metric that a requirement names, or stops if it is for another task."""
    task = task_of(reviewed)
    metric = _metric_for(reviewed, name, also=chosen)
    if reviewed.task in metric.tasks:
        return metric
    message = f"A requirement names {metric.name}, but {_why_not(metric, reviewed)}. {_choices(reviewed)}"
    if metric.needs == "numbers" and reviewed.score is None and task.has_classes:
        message += f" If the truth is a quantity, set {flag('task', 'regression')}."
    raise InputError(message)


def suited_to(target: Target, metric: Definition) -> Definition:
    """Returns the metric with the user's costs or the scale of the classes, if it needs one of them."""
    if metric.choices >= len(target.classes) > 0:
        raise InputError(
            f"{metric.name} is always 1 with {len(target.classes)} classes. Ask for fewer choices than that."
        )
    if metric.needs_ordered_classes and len(target.classes) > 2:
        return quadratic_kappa_on(_places_on_the_scale(target, metric))
    if not metric.needs_costs:
        return metric
    if target.costs is None:
        raise InputError(
            f"The metric cost needs the cost of each mistake, as in {flag('cost', 'fn=5,fp=1')}."
        )
    return cost_at(target.costs)


def _places_on_the_scale(target: Target, metric: Definition) -> tuple[float, ...]:
    """Returns each class's place in --classes, or else its own number."""
    listed = target.listed_classes
    numbers = _as_numbers(listed)
    # Numbers that are listed out of order only say which score column is which.
    if listed and (numbers is None or numbers in (sorted(numbers), sorted(numbers, reverse=True))):
        places = find_labels(target.own_classes, listed)
        if lacking := [name for name, place in zip(target.own_classes, places, strict=True) if place < 0]:
            raise InputError(
                f"{metric.name} needs every class in order, and {flag('classes')} lacks {listing(lacking)}. "
                "List the whole scale, from lowest to highest."
            )
        return tuple(places)
    if (numbers := _as_numbers(target.own_classes)) is None:
        raise InputError(
            f"{metric.name} needs classes in order, and {listing(target.own_classes)} are not all "
            f"numbers. List them from lowest to highest with {flag('classes')}."
        )
    return tuple(numbers)


def _as_numbers(labels: Sequence[str]) -> list[float] | None:
    """Returns the labels as numbers, or None unless every one is a number."""
    numbers = [number for number in map(number_in, labels) if number is not None]
    return numbers if len(numbers) == len(labels) else None


def named_metric(name: str, also: Sequence[str] = ()) -> Definition:
    """Returns the built-in metric of that name, or stops with the nearest, which may be one of `also`."""
    key = metric_key(name)
    if metric := METRICS.get(key) or pass_at_named(key) or top_accuracy_named(key):
        return metric
    key = key.removeprefix("neg_")  # as scikit-learn names its losses
    near = _OTHER_NAMES.get(key) or key.removesuffix("_score")
    known = [*METRICS, *also]
    nearest = [near] if near in METRICS else _nearest(near, known)
    hint = f"The metrics are {', '.join([*known, 'top_K_accuracy', 'pass_at_K'])}."
    if nearest:
        hint = f"Did you mean {' or '.join(map(quote, nearest))}?"
    raise InputError(f"There is no metric {quote(name)}. {hint}")


def _nearest(name: str, known: Sequence[str]) -> list[str]:
    """Returns the metrics that share most words with the name, and then those that are spelt like it."""
    number = match[0] if (match := re.search(r"[1-9]\d{0,3}", name)) else "5"
    if name.startswith(("top", "pass")):
        return [f"top_{number}_accuracy" if name.startswith("top") else f"pass_at_{number}"]
    words = set(name.split("_"))
    shared = {metric: len(words & set(metric.split("_"))) for metric in known}
    most = max(1, *shared.values())
    by_words = [metric for metric in known if shared[metric] == most]
    by_spelling = get_close_matches(name[:100], known, cutoff=0.75 if by_words else 0.6)
    return list(dict.fromkeys([*by_spelling, *by_words]))[:_MOST_SUGGESTIONS]


def kind_of_metrics(asked: Sequence[Any]) -> Kind | None:
    """Returns whether the metrics are all for classes or all for numbers, and otherwise None.

    An unknown name is refused here, before any long work.
    """
    known = [named_metric(item) if _is_name(item) else item for _, item in _each(asked)]
    kinds: set[Kind] = {
        "numbers" if metric.needs == "numbers" else "classes"
        for metric in known
        if isinstance(metric, Definition | OwnMetric)
    }
    return kinds.pop() if len(kinds) == 1 else None


def need_margins(asked: Sequence[Any]) -> bool:
    """Returns whether any of the metrics is a scorer that calls decision_function."""
    return any(asks_for_margins(item) for _, item in _each(asked) if not _is_name(item))


def has_own_metric(asked: Sequence[Any]) -> bool:
    """Returns whether `--metric` holds a function or a scorer of the user's."""
    return not all(_is_name(item) for _label, item in _each(asked))


def _is_name(item: Any) -> bool:
    """Returns whether the item is a metric's name. Text with a colon is a SPEC, as in `file.py:cost`."""
    return isinstance(item, str) and ":" not in item


def _each(asked: Sequence[Any]) -> Iterator[tuple[str | None, Any]]:
    """Yields each metric in the option, with the name that a dictionary gives it, or None."""
    for item in asked:
        if isinstance(item, Mapping):
            yield from ((str(label), function) for label, function in item.items())
        elif _is_name(item):
            yield from ((None, name) for name in item.split(","))
        else:
            yield None, item


def _choices(predictions: Predictions) -> str:
    """Returns a sentence for an error that lists the default metrics that these predictions allow."""
    task = task_of(predictions)
    metrics = task.own_metrics(predictions) or task.default_metrics()
    usable = [metric.name for metric in metrics if not metric.lack(predictions)]
    return f"Choose from {', '.join(usable)}."
