"""The plain sentences of page one. No metric is called by its technical name here."""

from collections.abc import Iterator

from reportgen.metrics.catalogue import traits_of
from reportgen.render import change_conclusions, lookup, output_conclusions
from reportgen.render.change_conclusions import change_of_version, headline_change
from reportgen.render.choice_conclusions import (
    best_model,
    leader_on_new_rows,
    own_place,
    retrained,
    what_would_help,
)
from reportgen.render.group_conclusions import at_a_new_centre, cheapest_cut_off
from reportgen.render.text import lower_first
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.data import DataSummary
from reportgen.result.digits import decimals_for, from_to, number, span
from reportgen.tasks import task_of
from reportgen.wording import N_, _, listed, n_, quoted, rows, sentences

_MOST_SENTENCES = 5


def plain_sentences(result: Result) -> list[str]:
    """Up to five: how well it does, and then against what."""
    names = [info.name for info in result.metrics]
    ordered = dict.fromkeys([names[0], *(name for name in task_of(result).told_metrics if name in names)])
    scores = [
        text for name in ordered if result.data.scored != "unlabelled" and (text := _score(result, name))
    ]
    scores = [*filter(None, [output_conclusions.ranges(result)]), *scores]
    context = [*_since_last_run(result), *_rivals(result), *_against_baseline(result), *_refits(result)]
    context += filter(
        None,
        [
            output_conclusions.close_call(result),
            output_conclusions.solved(result),
            output_conclusions.sources_of_noise(result),
            output_conclusions.labels(result),
        ],
    )
    context += filter(
        None,
        [
            *(at_a_new_centre(result, one) for one in result.spreads[:2] if one.deviation),
            cheapest_cut_off(result),
        ],
    )
    context += [*_weakest_class(result), *_most_errors(result)]
    told = scores[: max(2, min(3, _MOST_SENTENCES - len(context)))] + context
    return [*told, *_fillers(result)][: max(3, min(len(told), _MOST_SENTENCES))]


def _score(result: Result, metric: str) -> str | None:
    interval, plain = result.score(metric), result.metric(metric).plain
    if interval is None or interval.value is None:
        is_headline = metric == result.headline.name
        return (
            _("Its main score, {plain}, cannot be worked out from these data.", plain=quoted(plain))
            if is_headline
            else None
        )
    traits = traits_of(result.metric(metric))
    claim = traits.sentence if result.task in (traits.sentence_tasks or traits.tasks) else None
    claim = task_of(result).claim(result, metric) or claim
    if claim and "{base}" in claim:
        if min(interval.value, interval.low or 0) >= 0:
            return _share(claim, interval)
        claim = None
    value = number(interval.value, decimals_for(interval))
    return _with_range(
        _(claim, value=value) if claim else _("On “{plain}” it scores {value}", plain=plain, value=value),
        span(interval),
        interval,
    )


def _share(claim: str, interval: Interval, **names: str) -> str:
    base, (low, high) = _base(interval), interval.ends or (0, 0)
    claim = _(claim, n=f"{(interval.value or 0) * base:,.0f}", base=f"{base:,}", **names)
    return _with_range(claim, from_to((low * base, high * base), 0), interval)


def _with_range(claim: str, allowed: str, interval: Interval) -> str:
    if interval.ends is None:
        return _("{claim}; the data are not enough to say how sure that is.", claim=claim)
    if interval.unreliable:
        return _(
            "{claim}; the data allow anything from {allowed}, and perhaps more.", claim=claim, allowed=allowed
        )
    return _("{claim}; the data allow anything from {allowed}.", claim=claim, allowed=allowed)


def _base(interval: Interval) -> int:
    """100, or as much more as it takes for the ends to differ and for 'nearly all' not to read as 'all'."""
    value = interval.value or 0.0
    width = interval.ends[1] - interval.ends[0] if interval.ends else 1
    base = 100
    while base < 1_000_000 and (0 < width * base < 1.5 or 0 < min(value, 1 - value) * base <= 0.5):
        base *= 10
    return base


def _against_baseline(result: Result) -> Iterator[str]:
    baseline = result.baseline(result.headline.name)
    if baseline is None or baseline.outcome is None:
        return
    if baseline.outcome == "better" and (naive := output_conclusions.last_value(result)):
        yield naive
        return
    is_sure = not (baseline.lead and baseline.lead.unreliable)
    yield {
        ("better", True): _("It does clearly better than a guess that ignores the input."),
        ("worse", True): _("It does clearly worse than a guess that ignores the input."),
        ("better", False): _("It seems to do better than a guess that ignores the input."),
        ("worse", False): _("It seems to do worse than a guess that ignores the input."),
    }.get(
        (baseline.outcome, is_sure), _("These data do not show that it beats a guess that ignores the input.")
    )


def _rivals(result: Result) -> Iterator[str]:
    if result.ranking:
        yield sentences(
            best_model(result), own_place(result), len(result.ranking) > 2 and leader_on_new_rows(result)
        )
    elif compares := lookup.against_rivals(result):
        # Another metric may order the models otherwise, so say which one this is.
        on_headline = all(c.metric == result.headline.name for c in lookup.leading_comparisons(result))
        yield (
            _("Judged by its main score, it {compares}.", compares=compares)
            if on_headline
            else _("On the same data it {compares}.", compares=compares)
        )


def _refits(result: Result) -> Iterator[str]:
    yield from filter(
        None,
        [what_would_help(result, result.reviewed), retrained(result, result.reviewed, result.headline.name)],
    )


def _weakest_class(result: Result) -> Iterator[str]:
    classes = result.classification.per_class if result.classification else []
    measured = [(c.recall.value, c) for c in classes if c.recall.value is not None and c.n >= SMALLEST_GROUP]
    if measured and not task_of(result).has_positive_class:
        weakest = min(measured, key=lambda pair: pair[0])[1]
        claim = (
            N_("In the class that it misses most, {name}, it finds {n} of every {base} cases")
            if len(measured) == len(classes)
            else N_(
                "In the class of {fewest} rows or more that it misses most, {name}, it finds {n} of every "
                "{base} cases"
            )
        )
        yield _share(claim, weakest.recall, name=quoted(weakest.label), fewest=str(SMALLEST_GROUP))


def _most_errors(result: Result) -> Iterator[str]:
    if result.residuals and not result.ranges:
        yield _(
            "Nine of its predictions in ten are within {within_90} of the truth.",
            within_90=number(result.residuals.within_90),
        )


def _since_last_run(result: Result) -> Iterator[str]:
    last = result.since_last_run
    if last and last.same_data:
        yield _("The data are the very same as in the last audit.")
    yield from filter(None, [change_of_version(result)])
    if result.data.scored == "unlabelled":
        yield from filter(None, [change_conclusions.estimate(result), change_conclusions.drift(result)])
    elif since := (
        result.since_reference
        if last is None or (result.since_reference and result.since_reference.is_reference)
        else last
    ):
        yield headline_change(result, since)


def _fillers(result: Result) -> Iterator[str]:
    """What can always be said, for an audit of a single metric."""
    yield _("These figures rest on {rows}.", rows=rows(result.rows or result.data.training_rows or 0))
    yield _("They hold for data like these, and say nothing of how the data may change.")


def scope(result: Result) -> str:
    """What was audited, on which rows, and which were left out."""
    data, model = result.data, result.reviewed if len(result.models) > 1 else None
    return sentences(
        task_of(result).subject(data, model),
        _scored_on(result),
        _chosen(data),
        _kept_together(data),
        _left_out(data),
    )


def _scored_on(result: Result) -> str:
    data, scored, training = result.data, rows(result.rows), rows(result.data.training_rows or 0)
    separate = n_("{n} separate test row", "{n} separate test rows", result.rows)
    return {
        "all": _("It was scored on {scored} from {source}.", scored=scored, source=data.source),
        "holdout": _(
            "It was scored on {scored} kept aside from {source} after training on {training}.",
            scored=scored,
            source=data.source,
            training=training,
        ),
        "test": _(
            "It was scored on {separate} after training on {training} from {source}.",
            separate=separate,
            training=training,
            source=data.source,
        )
        if data.training_rows
        else _("It was scored on {separate}.", separate=separate),
        "unlabelled": _(
            "It made predictions for {scored} from {source}, whose outcomes are not known yet.",
            scored=scored,
            source=data.source,
        ),
        "none": _(
            "It was trained many times on samples of the {training} in {source}, and scored each time on the "
            "rows left out.",
            training=training,
            source=data.source,
        ),
    }[data.scored]


def _chosen(data: DataSummary) -> str | None:
    if not data.where:
        return None
    return n_(
        "Only rows where {conditions} were audited, which leaves out {n} other.",
        "Only rows where {conditions} were audited, which leaves out {n} others.",
        data.rows_not_chosen,
        conditions=listed(map(quoted, data.where)),
    )


def _kept_together(data: DataSummary) -> str | None:
    if data.cluster_choice not in ("repeats", "copies") or not data.sampling:
        return None
    same = (
        _("the same {cluster}", cluster=quoted(data.cluster))
        if data.cluster
        else _("the same truth and prediction")
    )
    if data.sampling.unit != "clusters":
        return _("Rows with {same} were taken for repeats of one case and kept together.", same=same)
    return _(
        "Rows with {same} were taken for repeats of one case and kept together, which makes {units:,} cases.",
        same=same,
        units=data.sampling.units,
    )


def _left_out(data: DataSummary) -> str | None:
    if not (dropped := {reason: n for reason, n in data.dropped.items() if n}):
        return None
    reasons = "; ".join(
        lower_first(why) + (f": {n:,}" if len(dropped) > 1 else "") for why, n in dropped.items()
    )
    return n_(
        "{n} row was left out ({reasons}).",
        "{n} rows were left out ({reasons}).",
        sum(dropped.values()),
        reasons=reasons,
    )
