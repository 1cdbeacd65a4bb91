"""The sentences that open the sections on refits and ensembles; see `conclusions`."""

from collections.abc import Iterator

from reportgen.render import lookup
from reportgen.render.choice_conclusions import retrained, what_would_help
from reportgen.render.refit_answers import luck_of_training
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP
from reportgen.result.stability import HIGH_BIAS, HIGH_VARIANCE, OVERFITTING
from reportgen.wording import N_, _, listed, quoted, sentences

_DIAGNOSES = {
    HIGH_BIAS: N_("The recipe {model} is too rigid for these data."),
    HIGH_VARIANCE: N_("The recipe {model} is unsteady."),
    OVERFITTING: N_("The recipe {model} is much better on its training rows than on new ones."),
}
_LEAKS = {
    TRAIN_TEST_OVERLAP: N_("the scored {cases} are not independent of the training rows"),
    LEAKING_FEATURE: N_("one column alone gives the truth away"),
}


def stability(result: Result) -> str | None:
    if result.stability is None or not result.stability.recipes:
        return None
    names = [study.model for study in result.stability.recipes]
    model = result.reviewed if result.reviewed in names else names[0]
    return " ".join(_diagnosis(result, model)) or _(
        "The refits of {model} gave no usable score.", model=quoted(model)
    )


def _diagnosis(result: Result, model: str) -> Iterator[str]:
    codes = {finding.code for finding in result.findings if finding.model == model}
    yield from (_(text, model=quoted(model)) for code, text in _DIAGNOSES.items() if code in codes)
    metric = lookup.leading_metric(result, (r.metric for r in result.refits if r.model == model))
    yield from filter(None, [what_would_help(result, model), metric and retrained(result, model, metric)])
    if parts := lookup.finest_decomposition(result, model):
        yield luck_of_training(parts)


def leakage(result: Result) -> str | None:
    if (record := result.leakage) is None or not (record.shared_rows or record.telling_features):
        return None
    codes = {finding.code for finding in result.findings}
    if found := [_(text) for code, text in _LEAKS.items() if code in codes]:
        return _("The scores may be too kind: {items}.", items=listed(found))
    return _("These checks raised no finding of the truth, or of the scored rows, leaking into training.")


def overlap(result: Result) -> str | None:
    if not result.error_overlap:
        return None
    record = next((o for o in result.error_overlap if o.model == result.reviewed), result.error_overlap[0])
    size = len(record.members)
    who = (
        _("The {size:,} members of {model}", size=size, model=quoted(record.model))
        if record.model
        else _("The {size:,} models", size=size)
    )
    if record.distinct_members == 1:
        return _("{who} all make the same predictions, so together they are worth one.", who=who)
    if record.effective_members is None:
        return _("{who} give too little to tell how far their errors coincide.", who=who)
    if record.joint_error_ratio is None:
        told = _(
            "{who} have errors with a correlation of {mean_correlation}.",
            who=who,
            mean_correlation=number(record.mean_correlation, 2),
        )
    else:
        places = min(1, decimals_for(record.joint_error_interval)) if record.joint_error_interval else 1
        told = _(
            "{who} fail together {joint_error_ratio} times as often as they would if independent.",
            who=who,
            joint_error_ratio=number(record.joint_error_ratio, places),
        )
    if (excess := record.excess_ratio) and (excess.low or 0) <= 1 < (record.joint_error_ratio or 0):
        return sentences(
            told, _("The true class alone can explain that: they are all weaker on the same class.")
        )
    if record.worth is None:
        return sentences(
            told,
            _("Only {distinct_members:,} of them are distinct.", distinct_members=record.distinct_members),
        )
    return sentences(told, _("They are worth about {worth} independent ones.", worth=number(record.worth, 1)))


def boosting(result: Result) -> str | None:
    if not result.boosting:
        return None
    record = next((b for b in result.boosting if b.model == result.reviewed), result.boosting[0])
    rounds = max(record.score.x, default=0)
    told = _(
        "The booster {model} does best at round {best_round:,} of {rounds:,.0f}.",
        model=quoted(record.model),
        best_round=record.best_round,
        rounds=rounds,
    )
    if record.late_change is None or record.late_change.value is None:
        return told
    label, change = lookup.label(result, record.metric), with_span(record.late_change, signed=True)
    return sentences(
        told,
        _(
            "Against the best earlier round, the last changes the {label} by {change}.",
            label=label,
            change=change,
        ),
    )
