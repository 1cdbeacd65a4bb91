"""Shows how the model under review compares with its rivals, and which of them is best."""

from collections.abc import Iterator, Sequence

from reportgen.render.display import Display, NextSteps, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.performance.wording import names_the_headline
from reportgen.render.shared import lookup
from reportgen.render.shared.forests import Forest, ForestRow, Forests, overall_score
from reportgen.render.table import PAIRS, records_table
from reportgen.result.audit import Result
from reportgen.result.base import Outcome
from reportgen.result.comparison import Comparison, Ranked
from reportgen.result.digits import decimals_for, percent, with_span
from reportgen.result.scores import MetricInfo, Slice
from reportgen.result.stability import RefitComparison
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, listed, quoted, sentences


def conclusion(result: Result) -> str | None:
    """Returns which model is best, or without a ranking how the one under review compares with each."""
    if result.ranking:
        return sentences(_best_model(result), _own_place(result))
    if not (result.comparisons and result.estimates):
        return None
    if not leading_comparisons(result):
        return _(
            "The differences are given without a winner, because these metrics have no better direction."
        )
    return _(
        "Judged by {judged}, {reviewed} {compares}.",
        judged=_leading_labels(result),
        reviewed=quoted(result.reviewed),
        compares=_against_rivals(result),
    )


def details_conclusion(result: Result) -> str | None:
    """Returns the opening of the appendix, or None if it would add nothing to the body."""
    metrics = {comparison.metric for comparison in result.comparisons}
    has_more = has_ranking_table(result) or len(metrics) > 1 or result.combination
    if not (metrics and result.estimates and has_more):
        return None
    return _("The model under review against each other one, on the same {cases}.")


def _on_page_one(result: Result, _shown: Sequence[Finding]) -> Iterator[str]:
    """Yields page one's sentences on the best model, or on how the one under review compares."""
    if result.ranking:
        corrected = leader_on_new_rows(result) if len(result.ranking) > 2 else None
        is_named = result.ranking[0].metric == result.headline.name and names_the_headline(result)
        best = _best_model(result, _("the same measure") if is_named else None)
        yield sentences(best, _own_place(result), corrected)
    elif leading_comparisons(result):
        yield _("By {label} it {compares}.", label=_leading_labels(result), compares=_against_rivals(result))


def _consider_the_leader(result: Result) -> Iterator[str]:
    """Yields the advice to use the leader, if the model under review is clearly not the best."""
    if is_beaten(result):
        yield _("Consider {model} in its place.", model=quoted(result.ranking[0].model))


def is_beaten(result: Result) -> bool:
    """Returns whether the ranking rules out that the model under review is the best."""
    return any(ranked.model == result.reviewed and not ranked.could_be_best for ranked in result.ranking)


def ranking_metric(result: Result) -> MetricInfo:
    """Returns the one metric by which all the models are ranked."""
    return result.metric(result.ranking[0].metric)


def is_ranked_by_refits(result: Result) -> bool:
    """Returns whether the ranking is of recipes' expected scores, and not of single fits."""
    return result.leader is not None and result.leader.from_refits


def has_ranking_table(result: Result) -> bool:
    """Returns whether the body shows the ranking, which moves the pairwise differences to the appendix."""
    return len(result.ranking) > 2 or is_ranked_by_refits(result)


def _best_model(result: Result, label: str | None = None) -> str:
    """Returns the sentence that names the winner, or those between which the rows cannot decide."""
    leader, *others = result.ranking
    contenders = [quoted(ranked.model) for ranked in others if ranked.could_be_best]
    values = {
        "best": quoted(leader.model),
        "label": label or lookup.label(result, leader.metric),
        "count": len(result.ranking),
    }
    if len(others) == 1:
        values["other"] = quoted(others[0].model)
        if contenders:
            return _("By {label}, these data cannot tell {best} and {other} apart.", **values)
        if _is_ranking_unreliable(result):
            return _("By {label}, {best} seems better than {other}.", **values)
        return _("By {label}, {best} is clearly better than {other}.", **values)
    if contenders:
        return _(
            "By {label}, {best} leads the {count} models, but {others} could also be the best.",
            others=listed(contenders, 3),
            **values,
        )
    if _is_ranking_unreliable(result):
        return _("By {label}, {best} seems the best of the {count} models.", **values)
    return _("By {label}, {best} is clearly the best of the {count} models.", **values)


def _is_ranking_unreliable(result: Result) -> bool:
    """Returns whether any difference behind the ranking has an interval that may be too narrow."""
    return any(
        comparison.unreliable
        for comparison in result.contests()
        if comparison.metric == result.ranking[0].metric
    )


def _own_place(result: Result) -> str | None:
    """Returns the reviewed model's place, or None if the sentence on the winner already gives it."""
    places = {ranked.model: (place, ranked) for place, ranked in enumerate(result.ranking, start=1)}
    place, reviewed = places.get(result.reviewed, (1, None))
    if reviewed is None or place == 1 or len(places) == 2:
        return None
    losses = [c for c in result.comparisons if c.metric == reviewed.metric and c.outcome == "worse"]
    # It can lose to one rival and still be in the running among many.
    if reviewed.could_be_best and losses and result.schema_version >= 5:
        return _(
            "The model under review is number {place}. It does worse than {rival}, but that is not clear "
            "enough to rule it out among so many models.",
            place=place,
            rival=quoted(losses[0].against),
        )
    if reviewed.could_be_best:
        return _("The model under review is number {place}, and could be the best.", place=place)
    if _is_ranking_unreliable(result):
        return _("The model under review is number {place}, and seems not to be the best.", place=place)
    return _("The model under review is number {place}, and is clearly not the best.", place=place)


def leader_on_new_rows(result: Result) -> str | None:
    """Returns the leader's score corrected for the winner's curse, or None if that changes no digit."""
    leader = result.leader
    if leader is None or round(leader.optimism, decimals_for(leader)) == 0:
        return None
    return _("Corrected for selection, the leader's score is {score}.", score=with_span(leader))


def combining(result: Result) -> str | None:
    """Returns what the mean or the vote of the best models scores, against the leader alone."""
    combination = result.combination
    if combination is None:
        return None
    members = listed(map(quoted, combination.members))
    if combination.by == "mean":
        combined = _("the mean of {members}", members=members)
    else:
        combined = _("a vote of {members}", members=members)
    values = {
        "who": combined,
        "score": with_span(combination),
        "gain": with_span(combination.gain, signed=True),
    }
    if combination.outcome == "better":
        return _("Combining helps: {who} scores {score}, which is {gain} against the leader.", **values)
    if combination.outcome == "worse":
        return _("Combining does worse: {who} scores {score}, which is {gain} against the leader.", **values)
    return _(
        "Combining shows no clear gain: {who} scores {score}, which is {gain} against the leader.", **values
    )


def agreement(result: Result) -> str | None:
    """Returns on how many rows all the models are wrong, and right.

    Item scores say that in their section, and at an idle threshold it only repeats the share of events.
    """
    if result.agreement is None or result.items or result.has_idle_threshold:
        return None
    wrong, right = (
        percent(share.value or 0) for share in (result.agreement.all_wrong, result.agreement.all_right)
    )
    return _(
        "Every model is wrong on {wrong} of the {cases}, and every model is right on {right}.",
        wrong=wrong,
        right=right,
    )


def leading_comparisons(result: Result) -> list[Comparison | RefitComparison]:
    """Returns the reviewed model against each other one, on the first metric by which it could be judged."""
    order = {info.name: place for place, info in enumerate(result.metrics)}
    first: dict[str, Comparison | RefitComparison] = {}
    for comparison in sorted(result.contests(), key=lambda comparison: order[comparison.metric]):
        if comparison.outcome:
            first.setdefault(comparison.against, comparison)
    return list(first.values())


def _leading_labels(result: Result) -> str:
    """Returns the names of the metrics of the leading comparisons, as a list in words."""
    labels = (lookup.label(result, comparison.metric) for comparison in leading_comparisons(result))
    return listed(dict.fromkeys(labels))


def _against_rivals(result: Result) -> str:
    """Returns a clause such as 'does better than “a” and cannot be told apart from “b”'."""
    comparisons = leading_comparisons(result)
    ahead, behind = _rivals(comparisons, "worse"), _rivals(comparisons, "better")
    tied = _rivals(comparisons, "indistinguishable")
    parts = []
    if ahead:
        parts.append(_("does worse than {ahead}", ahead=ahead))
    if behind:
        parts.append(_("does better than {behind}", behind=behind))
    if tied:
        parts.append(_("cannot be told apart from {level}", level=tied))
    return listed(parts)


def _rivals(comparisons: Sequence[Comparison | RefitComparison], outcome: Outcome) -> str:
    """Returns the names of the rivals against which the model has this outcome, or of many their number."""
    names = [quoted(comparison.against) for comparison in comparisons if comparison.outcome == outcome]
    if len(names) <= 2:
        return listed(names)
    if len(names) == len(comparisons):
        return _("all {count} other models", count=len(names))
    return _("{count} other models", count=len(names))


def model_forests(result: Result) -> Forests:
    """Returns a forest of all the models for each metric on which they were compared."""
    estimates = {
        (estimate.metric, estimate.model): estimate for estimate in result.estimates if not estimate.slice
    }
    differences = {(comparison.metric, comparison.against): comparison for comparison in result.comparisons}
    compared = {comparison.metric for comparison in result.comparisons}
    infos = [info for info in result.metrics if info.name in compared]
    models = _best_first(result, infos[0]) if infos else []
    forests = []
    for info in infos:
        rows: dict[str | Slice, ForestRow] = {
            model: ForestRow(estimates.get((info.name, model)), differences.get((info.name, model)))
            for model in models
        }
        forests.append(Forest(info, rows, overall_score(result, info.name, result.reviewed)))
    return Forests.led_by_first(forests)


def _best_first(result: Result, info: MetricInfo) -> list[str]:
    """Returns the model under review, then the others from best to worst, then those without a score."""
    overall = [estimate for estimate in result.estimates if not estimate.slice]
    values = {estimate.model: estimate.value for estimate in overall if estimate.metric == info.name}
    sign = 1 if info.direction == "lower" else -1

    def rank(model: str) -> tuple[bool, bool, float]:
        """Returns the key to sort by, in which False and lower numbers come first."""
        value = values.get(model)
        return model != result.reviewed, value is None, sign * (value or 0)

    return sorted(dict.fromkeys(estimate.model for estimate in overall), key=rank)


DISPLAY = Display(
    body=Section("comparison", N_("Comparison"), conclusion, is_of_one_fit=False),
    appendix=Section("comparison_details", N_("Rivals in detail"), details_conclusion),
    tables=[
        records_table("comparisons", Comparison, lambda result: result.comparisons, lists=PAIRS),
        records_table("ranking", Ranked, lambda result: result.ranking, lists=PAIRS),
    ],
    page_one=PageOneOffer(
        replies=[Reply(Question.QUALITY, _on_page_one, order=30)],
        next_steps=NextSteps(_consider_the_leader, order=10),
    ),
)
