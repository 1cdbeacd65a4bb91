"""The sentences on which model to choose, and on what would improve it."""

from reportgen.render import lookup
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, percent, span, two_figures, with_span
from reportgen.result.stability import MoreData
from reportgen.wording import N_, _, listed, n_, quoted, sentences

_MOST_PROJECTED = 0.5
"""Where a learning curve points at no error at all, no more than this share of it is promised."""

CHANGES = {
    "more data": N_("more data"),
    "bagging": N_("averaging many such models (bagging)"),
    "a flexible model": N_("a flexible model such as a forest"),
}


def best_model(result: Result) -> str | None:
    """Names the winner, or those between which the rows cannot decide."""
    if not result.ranking:
        return None
    first, label = result.ranking[0], lookup.label(result, result.ranking[0].metric)
    level = [quoted(one.model) for one in result.ranking[1:] if one.could_be_best]
    told = {"best": quoted(first.model), "label": label, "count": len(result.ranking)}
    if len(result.ranking) == 2:
        told["other"] = quoted(result.ranking[1].model)
        if level:
            return _("By {label}, these data cannot tell {best} and {other} apart.", **told)
        if _is_ranking_unreliable(result):
            return _("By {label}, {best} seems better than {other}.", **told)
        return _("By {label}, {best} is clearly better than {other}.", **told)
    if not level and _is_ranking_unreliable(result):
        return _("By {label}, {best} seems the best of the {count} models.", **told)
    if not level:
        return _("By {label}, {best} is clearly the best of the {count} models.", **told)
    return _(
        "By {label}, {best} leads the {count} models, but {others} could also be the best.",
        others=listed(level, 3),
        **told,
    )


def _is_ranking_unreliable(result: Result) -> bool:
    return any(one.unreliable for one in result.contests() if one.metric == result.ranking[0].metric)


def own_place(result: Result) -> str | None:
    places = {one.model: (place, one) for place, one in enumerate(result.ranking, start=1)}
    place, own = places.get(result.reviewed, (1, None))
    if own is None or place == 1 or len(places) == 2:
        return None
    if own.could_be_best:
        return _("The model under review is number {place}, and could be the best.", place=place)
    if _is_ranking_unreliable(result):
        return _("The model under review is number {place}, and seems not to be the best.", place=place)
    return _("The model under review is number {place}, and is clearly not the best.", place=place)


def leader_on_new_rows(result: Result) -> str | None:
    leader = result.leader
    if leader is None or round(leader.optimism, decimals_for(leader)) == 0:
        return None
    return _("Corrected for having been picked, the leader's score is {score}.", score=with_span(leader))


def combining(result: Result) -> str | None:
    if (together := result.combination) is None:
        return None
    members = listed(map(quoted, together.members))
    who = (
        _("the mean of {members}", members=members)
        if together.by == "mean"
        else _("a vote of {members}", members=members)
    )
    told = {"who": who, "score": with_span(together), "gain": with_span(together.gain, signed=True)}
    if together.outcome == "better":
        return _("Combining helps: {who} scores {score}, which is {gain} against the leader.", **told)
    return _(
        "Combining shows no clear gain: {who} scores {score}, which is {gain} against the leader.", **told
    )


def beyond_all(result: Result) -> str | None:
    if result.agreement is None or result.items:
        return None
    wrong, right = (
        percent(share.value or 0) for share in (result.agreement.all_wrong, result.agreement.all_right)
    )
    return _(
        "Every model is wrong on {wrong} of the {cases}, and every model is right on {right}.",
        wrong=wrong,
        right=right,
    )


def comparison(result: Result) -> str | None:
    if result.ranking:
        return sentences(best_model(result), own_place(result))
    if not (result.comparisons and result.estimates):
        return None
    if not (leading := lookup.leading_comparisons(result)):
        return _(
            "The differences are given without a winner, because these metrics have no better direction."
        )
    judged = listed(dict.fromkeys(lookup.label(result, c.metric) for c in leading))
    return _(
        "Judged by {judged}, {reviewed} {compares}.",
        judged=judged,
        reviewed=quoted(result.reviewed),
        compares=lookup.against_rivals(result),
    )


def folds(result: Result) -> str | None:
    if (record := result.folds) is None:
        return None
    own = next((one for one in record.scores if one.model == result.reviewed), None)
    if own is None or len(values := [value for value in own.values if value is not None]) < 2:
        return _("The predictions come from cross-validation, with folds too small to score one by one.")
    return _(
        "Across {folds}, the {label} runs from {range}.",
        folds=n_("{n} fold", "{n} folds", len(values)),
        label=lookup.label(result, own.metric),
        range=span(Interval(value=None, low=min(values), high=max(values))),
    )


def more_data(record: MoreData) -> str:
    if record.gain.ends is None:
        return _("Whether more data would help is unclear: {reason}.", reason=record.gain.reason)
    low, high = (round(max(end, 0), 2) for end in record.gain.ends)
    message = {
        "helps": N_("More data would help: four times the {cases} should take {share} off its error."),
        "little": N_(
            "More data would help little: four times the {cases} should take {share} off its error."
        ),
        "unclear": N_(
            "Whether more data would help is unclear: four times the {cases} could take {share} off its "
            "error."
        ),
    }[record.outcome]
    return _(message, share=_projected_share(0 if record.outcome == "little" else low, high))


def _projected_share(low: float, high: float) -> str:
    """Returns the range in words. A projection is cut off at none and at all of the error, so an end that
    lies there is no estimate."""
    if high == 0:
        return _("next to nothing")
    if high >= 1 and low > _MOST_PROJECTED:
        return _("more than {share}", share=percent(_MOST_PROJECTED))
    if high >= 1:
        return _("{share} or more", share=percent(low)) if low else _("any amount")
    if low == 0:
        return _("up to {value}", value=percent(high))
    if low == high:
        return _("about {share}", share=percent(low))
    return _("{low} to {high}", low=percent(low), high=percent(high))


def what_would_help(result: Result, model: str) -> str | None:
    record = next((one for one in result.more_data if one.model == model), None)
    changes = [_(CHANGES[remedy.change]) for remedy in result.remedies if remedy.model == model]
    if record is None:
        return None
    if not changes:
        return sentences(_("No change that was tried is sure to help much."), more_data(record))
    told = (
        _("What would help most is {first}; then {others}.", first=changes[0], others=listed(changes[1:]))
        if len(changes) > 1
        else _("What would help most is {first}.", first=changes[0])
    )
    return sentences(told, more_data(record))


def retrained(result: Result, model: str, metric: str) -> str | None:
    refit, score = result.refit(metric, model), result.estimate(metric, model)
    if refit is None or refit.moves is None or score is None:
        return None
    return _(
        "Trained on another sample, its {label} would mostly move by no more than {size} either way.",
        label=lookup.label(result, metric),
        size=two_figures(refit.moves),
    )
