"""The sentences of page one, question by question. They repeat no figure of its table, and no finding."""

from collections.abc import Iterable, Iterator, Sequence

from reportgen.metrics.confusion import RECALL
from reportgen.render import (
    change_conclusions,
    choice_conclusions,
    group_conclusions,
    leanings,
    lookup,
    output_conclusions,
)
from reportgen.render.score_table import has_idle_threshold
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.changes import PERFORMANCE_DROP
from reportgen.result.digits import number, percent_span, with_span
from reportgen.result.drift import POPULATION_SHIFT
from reportgen.result.fairness import GROUP_DISPARITY
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE
from reportgen.result.phrases import against_expected, where
from reportgen.result.ranges import UNDERCOVERING_RANGE, Ranges
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.slices import SLICE_MISCALIBRATED, WEAK_SLICE, SliceGap
from reportgen.result.verdicts import Finding
from reportgen.tasks import task_of
from reportgen.wording import N_, _, listed, quoted, sentences

_AGAINST_A_GUESS = {
    ("better", True): N_("By {label} it does clearly better than a guess that ignores the input."),
    ("worse", True): N_("By {label} it does clearly worse than a guess that ignores the input."),
    ("better", False): N_("By {label} it seems to do better than a guess that ignores the input."),
    ("worse", False): N_("By {label} it seems to do worse than a guess that ignores the input."),
}


def _said(parts: Iterable[object]) -> list[str]:
    return [str(part) for part in parts if part]


def _message_of(result: Result, code: str) -> str | None:
    """Returns a finding's message, to answer its question when the page has no room for the finding."""
    own = (one for one in result.findings if one.code == code and not result.is_about_rival(one))
    return next((one.message for one in own), None)


def quality(result: Result) -> list[str]:
    score = result.score(result.headline.name)
    is_undefined = result.data.scored != "unlabelled" and (
        score is None or (score.value is None and not score.is_infinite)
    )
    return _said(
        [
            is_undefined
            and _(
                "Its {label} cannot be worked out from these data.",
                label=lookup.label(result, result.headline.name),
            ),
            _against_a_guess(result),
            *_against_earlier_runs(result),
            _against_rivals(result),
            output_conclusions.sources_of_noise(result),
            has_idle_threshold(result)
            and _(
                "Nobody chose a threshold, and at the default of {cut:g} it misses most {cases} with the "
                "rarer outcome.",
                cut=result.threshold,
            ),
        ]
    )


def _against_earlier_runs(result: Result) -> Iterator[str | None]:
    yield change_conclusions.change_of_version(result)
    if result.data.scored == "unlabelled":
        yield (
            _(
                "These figures are an estimate, not a measurement: they assume that the model works as it "
                "did before."
            )
            if result.expected
            else change_conclusions.estimate(result)
        )
        if result.since_last_run and result.since_last_run.had_dropped:
            yield _("The last run that had outcomes showed a drop, which this estimate cannot see.")
    elif not lookup.fired(result, PERFORMANCE_DROP):
        fixed, last = result.since_reference, result.since_last_run
        since = fixed if last is None or (fixed and fixed.is_reference) else last
        yield change_conclusions.headline_change(result, since) if since else None


def _against_rivals(result: Result) -> str | None:
    if result.ranking:
        leader = len(result.ranking) > 2 and choice_conclusions.leader_on_new_rows(result)
        return sentences(choice_conclusions.best_model(result), choice_conclusions.own_place(result), leader)
    if not (leading := lookup.leading_comparisons(result)):
        return None
    labels = listed(dict.fromkeys(lookup.label(result, one.metric) for one in leading))
    return _("By {label} it {compares}.", label=labels, compares=lookup.against_rivals(result))


def _against_a_guess(result: Result) -> str | None:
    baseline = result.baseline(result.headline.name)
    is_told = any(lookup.fired(result, code) for code in (NO_BETTER_THAN_BASELINE, INVERTED_SCORE))
    if lookup.status(result, NO_BETTER_THAN_BASELINE) == "skipped" and result.headline.direction is None:
        return _(
            "It was not compared with a guess, since {label} has no better direction. Add a metric that has "
            "one (--metric), or give yours a direction (reportgen.Metric).",
            label=lookup.label(result, result.headline.name),
        )
    if baseline is None or baseline.outcome is None or is_told:
        return None
    if baseline.outcome == "better" and (naive := output_conclusions.last_value(result)):
        return naive
    message = _AGAINST_A_GUESS.get(
        (baseline.outcome, not (baseline.lead and baseline.lead.unreliable)),
        N_("By {label}, these data do not show that it beats a guess that ignores the input."),
    )
    told, own = _(message, label=lookup.label(result, baseline.metric)), result.score(baseline.metric)
    is_inside = (
        baseline.outcome != "indistinguishable"
        and own
        and own.ends
        and own.ends[0] <= baseline.value <= own.ends[1]
    )
    return sentences(
        told,
        is_inside
        and _("The interval holds the guess only because both rise and fall together from sample to sample."),
    )


def question_of_calibration(result: Result) -> str:
    if result.ranges:
        return _("Do its ranges hold?")
    return _("Are the probabilities right?") if result.calibration else _("Is it right on average?")


def calibration(result: Result, shown: Sequence[Finding]) -> list[str]:
    """Returns what is proven of the outputs on the whole and whether it matters, unless a warning says so."""
    if any(one.severity != "note" and not result.is_about_rival(one) for one in shown):
        return []
    if result.ranges:
        crowded_out = not shown and _message_of(result, UNDERCOVERING_RANGE)
        return _said([crowded_out or _whether_ranges_hold(result, result.ranges)])
    if result.residuals and not result.calibration:
        within = _(
            "Nine predictions in ten are within {within_90} of the truth.",
            within_90=number(result.residuals.within_90),
        )
        crowded_out = not shown and _message_of(result, SYSTEMATIC_ERROR)
        return _said([crowded_out or _whether_numbers_lean(result), within])
    if result.calibration is None:
        return []
    overall = result.calibration.overall
    return _said(
        [
            group_conclusions.trust_in_probabilities(result),
            overall and _("In all, {figures}.", figures=against_expected(overall, result)),
        ]
    )


def _whether_ranges_hold(result: Result, ranges: Ranges) -> str | None:
    code, promised = UNDERCOVERING_RANGE, (ranges.ranges or ranges.quantiles)[0].promised
    if proven := leanings.of_ranges(result):
        return sentences(proven, leanings.whether_it_matters(result, code))
    if lookup.passed(result, code):
        return _(
            "Yes. They do not fall short of the {promised:.0%} promised by an amount that matters.",
            promised=promised,
        )
    if lookup.undecided(result, code):
        return _("It is not settled whether they hold the {promised:.0%} promised.", promised=promised)
    return None


def _whether_numbers_lean(result: Result) -> str | None:
    code = SYSTEMATIC_ERROR
    if proven := leanings.of_numbers(result):
        return sentences(proven, leanings.whether_it_matters(result, code))
    if lookup.passed(result, code):
        return _("Yes. Any lean to one side is too small to matter.")
    if lookup.undecided(result, code):
        return _("It is not settled whether the predictions lean to one side by enough to matter.")
    return None


def failures(result: Result, shown: Sequence[Finding]) -> list[str]:
    """Returns what is known of groups and classes, beyond the findings in `shown`."""
    codes = {finding.code for finding in shown}
    found = _said(
        [
            result.data.scored == "unlabelled"
            and POPULATION_SHIFT not in codes
            and change_conclusions.drift(result),
            _finds_nothing(result),
            WEAK_SLICE not in codes and _in_slices(result),
            SLICE_MISCALIBRATED not in codes and group_conclusions.slices_that_are_off(result),
            *(group_conclusions.at_a_new_centre(result, one) for one in result.spreads[:1] if one.deviation),
            GROUP_DISPARITY not in codes and group_conclusions.fairness(result),
            group_conclusions.undefined_disparity(result),
            _weakest_class(result),
            output_conclusions.labels(result),
            output_conclusions.solved(result),
        ]
    )
    if found or shown or result.data.scored == "unlabelled" or _sliced_columns(result):
        return found
    return [_("This was not looked into: no groups of {cases} were named to compare (--by, --search).")]


def _finds_nothing(result: Result) -> str | None:
    recall = result.score(RECALL.name)
    is_blind = recall is not None and recall.value == 0 and not has_idle_threshold(result)
    return _("It flags none of the {events}.") if is_blind else None


def _sliced_columns(result: Result) -> list[str]:
    """Returns the columns that make slices. Results of the first format name them only in their estimates."""
    of_estimates = [one.slice.column for one in result.estimates if one.slice]
    return list(dict.fromkeys([*(one.column for one in result.slice_columns), *of_estimates]))


def _in_slices(result: Result) -> str | None:
    if crowded_out := _message_of(result, WEAK_SLICE):
        return crowded_out
    columns = listed(map(quoted, _sliced_columns(result)), 3)
    if not columns:
        return group_conclusions.search(result)
    if weaker := leanings.weaker_slices(result):
        return _in_a_weaker_slice(result, weaker[0])
    if not any(gap.outcome for gap in result.slice_gaps):
        return _why_not_compared(result, columns)
    label = lookup.label(result, result.slice_gaps[0].metric)
    if lookup.passed(result, WEAK_SLICE):
        return _(
            "No group by {columns} has a worse {label} than the rest by an amount that matters.",
            columns=columns,
            label=label,
        )
    return _(
        "No group by {columns} has a clearly worse {label}, but a gap that matters is not ruled out.",
        columns=columns,
        label=label,
    )


def _in_a_weaker_slice(result: Result, gap: SliceGap) -> str:
    told = {
        "where": where(gap.slice),
        "label": lookup.label(result, gap.metric),
        "gap": with_span(gap, signed=True),
    }
    if gap.unreliable:
        return _("Its {label} seems worse where {where}, but the evidence is unreliable.", **told)
    return sentences(
        _("Its {label} is clearly worse where {where}: the gap to the other {cases} is {gap}.", **told),
        leanings.whether_it_matters(result, WEAK_SLICE),
    )


def _why_not_compared(result: Result, columns: str) -> str | None:
    if result.fairness and len(result.protected) == len(_sliced_columns(result)):
        return None  # the groups are compared by their decisions, and those sentences name what is undefined
    if not result.slice_gaps:
        return _("The groups by {columns} could not be compared.", columns=columns)
    has_no_side = any(not result.metric(gap.metric).direction for gap in result.slice_gaps if gap.ends)
    return sentences(
        _(
            "The groups by {columns} could not be compared by {label}.",
            columns=columns,
            label=lookup.label(result, result.slice_gaps[0].metric),
        ),
        has_no_side and _("Say whether a higher or a lower score is better (reportgen.Metric)."),
    )


def _weakest_class(result: Result) -> str | None:
    classes = result.classification.per_class if result.classification else []
    measured = [c for c in classes if c.recall.value is not None and c.n >= SMALLEST_GROUP]
    if not measured or task_of(result).has_positive_class:
        return None
    weakest = min(measured, key=lambda one: one.recall.value or 0)
    if weakest.recall.value == 1:
        if all(one.recall.value in (1, None) for one in classes):
            return _("It misses no {case} of any class.")
        return _("It misses no {case} of the classes with {fewest} {cases} or more.", fewest=SMALLEST_GROUP)
    message = (
        N_("The class that it misses most is {name}, of which it finds {share}.")
        if len(measured) == len(classes)
        else N_("Among classes with {fewest} {cases} or more it misses {name} most, and finds {share} of it.")
    )
    return _(message, name=quoted(weakest.label), share=percent_span(weakest.recall), fewest=SMALLEST_GROUP)


def next_steps(result: Result) -> list[str]:
    """Beyond the advice of the findings."""
    is_beaten = lookup.is_beaten(result)
    cheapest = group_conclusions.cheapest_cut_off(result)
    return _said(
        [
            is_beaten and _("Consider {model} in its place.", model=quoted(result.ranking[0].model)),
            cheapest,
            not cheapest
            and has_idle_threshold(result)
            and _(
                "Choose a threshold from the table of thresholds, or say what each mistake costs (--cost)."
            ),
            lookup.has_remedies(result) and choice_conclusions.what_would_help(result, result.reviewed),
            not is_beaten and output_conclusions.close_call(result),
        ]
    )
