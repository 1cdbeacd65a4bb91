"""The sentences on what has changed: since the last run, and since the fixed point."""

from reportgen.render import lookup
from reportgen.result.audit import Result
from reportgen.result.changes import SinceLastRun
from reportgen.result.digits import number, with_span
from reportgen.result.drift import POPULATION_SHIFT
from reportgen.result.phrases import change_decimals, earlier_run
from reportgen.wording import N_, _, quoted, sentence, sentences


def change_of_version(result: Result) -> str | None:
    since = result.since_last_run
    if since is None or since.model_before is None:
        return None
    return _(
        "The model has changed since the last run, from {before} to {now}.",
        before=since.model_before,
        now=result.model_label,
    )


def headline_change(result: Result, since: SinceLastRun) -> str:
    """With both of its parts."""
    earlier = earlier_run(since)
    if since.incomparable:
        return sentences(
            _("It cannot be compared with {earlier}.", earlier=earlier), sentence(since.incomparable)
        )
    if not result.stands_for_its_rows:
        return _(
            "It cannot fairly be set against {earlier} until the other outcomes are in.", earlier=earlier
        )
    change = next((c for c in since.changes if c.outcome), None)
    if change is None:
        return _("There are no scores to compare with {earlier}.", earlier=earlier)
    places = change_decimals(result, change)
    told = {
        "label": lookup.label(result, change.metric),
        "earlier": earlier,
    }
    whole = {
        "better": N_("Its {label} is clearly better than in {earlier}."),
        "worse": N_("Its {label} is clearly worse than in {earlier}."),
        "indistinguishable": N_("Its {label} is not clearly different from that in {earlier}."),
    }[str(change.outcome)]
    if since.is_training and change.outcome == "worse":
        return sentences(
            _(whole, **told), _("The model was trained on those rows, so the gap is optimism and no change.")
        )
    model = change.model
    if (
        model is None
        or model.ends is None
        or change.population is None
        or not round(change.population, places)
    ):
        return _(whole, **told)
    if change.outcome == "indistinguishable" and model.ends[0] <= 0 <= model.ends[1]:
        return _(whole, **told)
    parts = _(
        "The change in the cases accounts for {population}, and the model for {model}.",
        population=number(change.population, places, signed=True),
        model=with_span(model, signed=True),
    )
    return sentences(_(whole, **told), parts)


def changes(result: Result) -> str | None:
    if result.data.scored == "unlabelled":
        return estimate(result) if result.expected else None
    comparisons = [since for since in (result.since_reference, result.since_last_run) if since]
    last = result.since_last_run
    return (
        sentences(
            last and last.same_data and _("The input is the same as last time."),
            change_of_version(result),
            *(headline_change(result, since) for since in comparisons),
        )
        or None
    )


def estimate(result: Result) -> str:
    if not result.expected:
        return _(
            "Without outcomes, and without an earlier run of this model that had them, its performance is "
            "unknown."
        )
    first = next((one for one in result.expected if one.metric == result.headline.name), result.expected[0])
    return _(
        "If only the cases have changed, its {label} should be about {estimate}. That is an estimate, not a "
        "measurement.",
        label=lookup.label(result, first.metric),
        estimate=with_span(first),
    )


def drift(result: Result) -> str | None:
    """Returns the sentence on the largest drift, and one on any column that was not compared."""
    reasons = [one.reason for one in result.uncompared[:3]]
    return sentences(_largest_drift(result) if result.drift else None, *reasons) or None


def _largest_drift(result: Result) -> str:
    first = result.drift[0]
    told = {
        "column": _("the model's output") if first.is_output else quoted(first.column),
        "psi": number(first.psi, 2),
    }
    if lookup.fired(result, POPULATION_SHIFT):
        return _("The cases have changed, most of all in {column}, whose PSI is {psi}.", **told)
    if first.is_output and (since := result.since_reference or result.since_last_run) and since.is_paired:
        return _("The cases are the same, so the PSI of {psi} in {column} comes from the model.", **told)
    if any(check.code == POPULATION_SHIFT and check.status == "skipped" for check in result.checks):
        return _("Of the columns that were compared, {column} has the largest PSI, {psi}.", **told)
    if lookup.passed(result, POPULATION_SHIFT):
        return _(
            "The cases have not changed by an amount that matters: the largest PSI is {psi}, for {column}.",
            **told,
        )
    return _("No large change in the cases is clear, but the {cases} are too few to rule one out.")
