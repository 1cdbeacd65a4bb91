"""The plain sentences of page one. No metric is called by its technical name here."""

from collections.abc import Iterator

from reportgen.render import lookup
from reportgen.render.text import count, day, listed, lower_first, quoted
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.digits import decimals_for, number, span

_MOST_SENTENCES = 5

# {n} of every {base}
_SHARES = {
    "recall": "It finds {n} of every {base} true cases",
    "precision": "Of every {base} cases it flags, {n} are true cases",
    "specificity": "It rightly clears {n} of every {base} other cases",
    "npv": "Of every {base} cases it clears, {n} are rightly cleared",
    "accuracy": "It gives the right answer for {n} of every {base} cases",
    "balanced_accuracy": "With every class counted equally, it gets {n} of every {base} cases right",
    "roc_auc": "Shown a true case and another, it ranks the true case higher {n} times in {base}",
    "r2": "It accounts for {n} of every {base} parts of the variation in the true values",
}
_AMOUNTS = {
    "rmse": "Its typical error, with large misses counted more, is {n}",
    "mae": "On average it misses the true value by {n}",
    "median_absolute_error": "Half of its predictions miss by less than {n}",
}
_SUPPORTING = {
    "binary": ("recall", "precision", "accuracy"),
    "multiclass": ("accuracy", "balanced_accuracy"),
    "regression": ("mae", "r2"),
}


def plain_sentences(result: Result) -> list[str]:
    """Up to five: how well it does, and then against what."""
    names = [info.name for info in result.metrics]
    ordered = dict.fromkeys([names[0], *(name for name in _SUPPORTING[result.task] if name in names)])
    scores = [text for name in ordered if (text := _score(result, name))]
    context = [*_since_last_run(result), *_rivals(result), *_against_baseline(result), *_refits(result)]
    context += [*_weakest_class(result), *_most_errors(result)]
    told = scores[: max(2, min(3, _MOST_SENTENCES - len(context)))] + context
    return [*told, *_fillers(result)][: max(3, min(len(told), _MOST_SENTENCES))]


def _score(result: Result, metric: str) -> str | None:
    interval, plain = result.score(metric), result.metric(metric).plain
    if interval is None or interval.value is None:
        is_headline = metric == result.headline.name
        return (
            f"Its main score, {quoted(plain)}, cannot be worked out from these data." if is_headline else None
        )
    is_share = metric in _SHARES and min(interval.value, interval.low or 0) >= 0
    if is_share and not (metric == "roc_auc" and result.task == "multiclass"):
        return _share(_SHARES[metric], interval)
    n = number(interval.value, decimals_for(interval))
    claim = _AMOUNTS[metric].format(n=n) if metric in _AMOUNTS else f"On “{plain}” it scores {n}"
    return _with_range(claim, span(interval), interval)


def _share(claim: str, interval: Interval, **names: str) -> str:
    base = _base(interval)
    claim = claim.format(n=f"{(interval.value or 0) * base:,.0f}", base=f"{base:,}", **names)
    return _with_range(claim, " to ".join(f"{end * base:,.0f}" for end in interval.ends or ()), interval)


def _with_range(claim: str, allowed: str, interval: Interval) -> str:
    if interval.ends is None:
        return f"{claim}; the data are not enough to say how sure that is."
    doubt = ", and perhaps more" if interval.unreliable else ""
    return f"{claim}; the data allow anything from {allowed}{doubt}."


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
    if baseline and baseline.outcome:
        lead_in = {
            "better": "It does clearly better than",
            "worse": "It does clearly worse than",
            "indistinguishable": "These data do not show that it beats",
        }
        yield f"{lead_in[baseline.outcome]} a guess that ignores the input."


def against_rivals(result: Result) -> str:
    """'does better than “a” and cannot be told apart from “b”'."""
    comparisons = lookup.leading_comparisons(result)
    verbs = {
        "worse": "does worse than",
        "better": "does better than",
        "indistinguishable": "cannot be told apart from",
    }
    parts = []
    for outcome, verb in verbs.items():
        names = [quoted(c.against) for c in comparisons if c.outcome == outcome]
        if len(names) > 2:
            parts.append(
                f"{verb} {'all ' if len(names) == len(comparisons) else ''}{len(names)} other models"
            )
        elif names:
            parts.append(f"{verb} {listed(names)}")
    return ", ".join([*parts[:-2], " and ".join(parts[-2:])])


def _rivals(result: Result) -> Iterator[str]:
    if text := against_rivals(result):
        # Another metric may order the models otherwise, so say which one this is.
        on_headline = all(c.metric == result.headline.name for c in lookup.leading_comparisons(result))
        yield f"{'Judged by its main score,' if on_headline else 'On the same data'} it {text}."


def _refits(result: Result) -> Iterator[str]:
    refit = result.refit(result.headline.name)
    if refit and (ends := refit.holdout_range or refit.oob_range):
        spread = span(Interval(value=None, low=ends[0], high=ends[1]))
        yield f"Trained again on other samples of the same data, its main score is mostly from {spread}."


def _weakest_class(result: Result) -> Iterator[str]:
    classes = result.classification.per_class if result.classification else []
    measured = [(c.recall.value, c) for c in classes if c.recall.value is not None and c.n >= SMALLEST_GROUP]
    if result.task == "multiclass" and measured:
        _, weakest = min(measured, key=lambda pair: pair[0])
        among = "class" if len(measured) == len(classes) else f"class of {SMALLEST_GROUP} rows or more"
        claim = f"In the {among} that it misses most, " + "{name}, it finds {n} of every {base} cases"
        yield _share(claim, weakest.recall, name=quoted(weakest.label))


def _most_errors(result: Result) -> Iterator[str]:
    if result.residuals:
        yield f"Nine of its predictions in ten are within {number(result.residuals.within_90)} of the truth."


def _since_last_run(result: Result) -> Iterator[str]:
    if (since := result.since_last_run) is None:
        return
    last = f"the last audit, on {day(since.previous_created)}"
    change = next((c for c in since.changes if c.metric == result.headline.name), None)
    if since.same_data:
        yield "The data are the very same as in the last audit."
        last = f"the audit of {day(since.previous_created)}"  # after a repeat, the latest that differs
    if since.incomparable:
        yield f"It cannot be compared with {last}."
    elif change and change.outcome == "indistinguishable":
        yield f"Its main score has not clearly changed since {last}."
    elif change and change.outcome:
        yield f"It does clearly {change.outcome} than in {last}."


def _fillers(result: Result) -> Iterator[str]:
    """What can always be said, for an audit of a single metric."""
    yield f"These figures rest on {count(result.rows or result.data.training_rows or 0, 'row')}."
    yield "They hold for data like these, and say nothing of how the data may change."


def scope(result: Result) -> str:
    """What was audited, on which rows, and which were left out."""
    data, rows = result.data, count(result.rows, "row")
    training = count(data.training_rows or 0, "row")
    kind = {"binary": "", "multiclass": f", one of {len(data.classes):,} classes", "regression": ", a number"}
    who = f"The model under review, {quoted(result.reviewed)}," if len(result.models) > 1 else "The model"
    told = [f"{who} predicts {quoted(data.truth)}{kind[result.task]}."]
    if data.positive is not None:
        told.append(f"A true case is one where {quoted(data.truth)} is {quoted(data.positive)}.")
    trained = f" after training on {training}" if data.training_rows else ""
    told.append(
        {
            "all": f"It was scored on {rows} from {data.source}.",
            "holdout": f"It was scored on {rows} kept aside from {data.source}{trained}.",
            "test": f"It was scored on {count(result.rows, 'separate test row')}{trained} from {data.source}."
            if trained
            else f"It was scored on {count(result.rows, 'separate test row')}.",
            "none": f"It was trained many times on samples of the {training} in {data.source}, "
            "and scored each time on the rows left out.",
        }[data.scored]
    )
    if data.cluster_choice in ("repeats", "copies") and data.sampling:
        same = f"the same {quoted(data.cluster)}" if data.cluster else "the same truth and prediction"
        cases = f", which makes {data.sampling.units:,} cases" if data.sampling.unit == "clusters" else ""
        told.append(f"Rows with {same} were taken for repeats of one case and kept together{cases}.")
    if dropped := {reason: n for reason, n in data.dropped.items() if n}:
        several = len(dropped) > 1
        reasons = "; ".join(lower_first(why) + (f": {n:,}" if several else "") for why, n in dropped.items())
        told.append(f"{count(sum(dropped.values()), 'row was', 'rows were')} left out ({reasons}).")
    return " ".join(told)
