"""Shows how the scores have changed since the last run, and since the reference or the first runs."""

from collections.abc import Iterator, Sequence

from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.performance.scores import is_telling
from reportgen.render.shared import lookup
from reportgen.render.table import PAIRS, Row, columns_of, records_table, row_of, table
from reportgen.result.audit import Result
from reportgen.result.changes import (
    PERFORMANCE_DROP,
    STALE_DATA,
    Change,
    Expected,
    SinceLastRun,
    change_decimals,
    earlier_run,
    has_drop,
)
from reportgen.result.digits import number, with_span
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, quoted, sentence, sentences

_OUTCOMES = {
    "better": N_("Its {label} is clearly better than in {earlier}."),
    "worse": N_("Its {label} is clearly worse than in {earlier}."),
    "indistinguishable": N_("Its {label} is not clearly different from that in {earlier}."),
}
_UNRELIABLE_OUTCOMES = _OUTCOMES | {
    "better": N_("Its {label} seems better than in {earlier}, but the evidence is unreliable."),
    "worse": N_("Its {label} seems worse than in {earlier}, but the evidence is unreliable."),
}


def conclusion(result: Result) -> str | None:
    """Returns how the headline has changed, or for a run without outcomes what it is expected to be."""
    if result.data.scored == "unlabelled":
        return _expected_score(result) if result.expected else None
    has_same_data = result.since_last_run is not None and result.since_last_run.same_data
    changes = [_headline_change(result, since) for since in comparisons(result)]
    same_input = _("The input is the same as last time.") if has_same_data else None
    return sentences(same_input, _change_of_version(result), *changes) or None


def comparisons(result: Result) -> list[SinceLastRun]:
    """Returns the comparison with the reference and that with the last run, where they were made."""
    return [since for since in (result.since_reference, result.since_last_run) if since]


def telling_changes(result: Result, since: SinceLastRun) -> list[Change]:
    """Returns the table's changes. Those at a default threshold count only if they alone show a fall."""
    telling = [change for change in since.changes if is_telling(result, change.metric)]
    if any(change.outcome == "worse" for change in telling):
        return telling
    return [change for change in since.changes if change in telling or change.outcome == "worse"]


def decimals(result: Result, change: Change) -> int:
    """Returns the decimals with which the table gives a change's scores, which are those of its finding."""
    return change_decimals(change, result.score(change.metric))


def _change_of_version(result: Result) -> str | None:
    """Returns that the model has changed since the last run, or None if it has not."""
    since = result.since_last_run
    if since is None or since.model_before is None:
        return None
    return _(
        "The model has changed since the last run, from {before} to {now}.",
        before=since.model_before,
        now=result.model_label,
    )


def _headline_change(result: Result, since: SinceLastRun) -> str:
    """Returns how the first metric that could be judged has changed, or why none could."""
    earlier = earlier_run(since)
    if since.incomparable:
        return sentences(
            _("It cannot be compared with {earlier}.", earlier=earlier), sentence(since.incomparable)
        )
    if not result.stands_for_its_rows:
        return _(
            "It cannot fairly be set against {earlier} until the other outcomes are in.", earlier=earlier
        )
    change = next((change for change in since.changes if change.outcome), None)
    if change is None:
        return _("There are no scores to compare with {earlier}.", earlier=earlier)
    messages = _UNRELIABLE_OUTCOMES if change.unreliable else _OUTCOMES
    outcome = _(messages[str(change.outcome)], label=lookup.label(result, change.metric), earlier=earlier)
    if since.is_training and change.outcome == "worse":
        return sentences(
            outcome, _("The model was trained on those rows, so the gap is optimism and no change.")
        )
    return sentences(outcome, _parts_of_change(result, since, change))


def _parts_of_change(result: Result, since: SinceLastRun, change: Change) -> str | None:
    """Returns how a change divides between the cases and the model, or None if that adds nothing."""
    places, of_model = decimals(result, change), change.model
    if of_model is None or of_model.ends is None:
        return None
    if change.population is None or round(change.population, places) == 0:
        return None
    low, high = of_model.ends
    if change.outcome == "indistinguishable" and low <= 0 <= high:
        return None
    return _(
        N_("The cases, with their {column}, account for {population}, and the model for {model}.")
        if since.allows_for
        else N_("The change in the cases accounts for {population}, and the model for {model}."),
        column=quoted(since.allows_for or ""),
        population=number(change.population, places, signed=True),
        model=with_span(of_model, signed=True),
    )


def _expected_score(result: Result) -> str:
    """Returns the estimated headline of a run without outcomes, or else its first estimated metric."""
    of_headline = (expected for expected in result.expected if expected.metric == result.headline.name)
    leading = next(of_headline, result.expected[0])
    return _(
        "If only the cases have changed, its {label} should be about {estimate}. That is an estimate, not a "
        "measurement.",
        label=lookup.label(result, leading.metric),
        estimate=with_span(leading),
    )


def _against_earlier_runs(result: Result, _shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields page one's sentences on how the model compares with its past, unless a finding says so."""
    yield _change_of_version(result)
    if result.data.scored == "unlabelled":
        yield from _without_outcomes(result)
        return
    fixed, last = result.since_reference, result.since_last_run
    # A reference that the user gave matters more than the last run, and that more than the first runs.
    since = fixed if fixed and fixed.is_reference else last or fixed
    if since and not has_drop(result.findings):
        yield _headline_change(result, since)


def _without_outcomes(result: Result) -> Iterator[str]:
    """Yields how far the figures of a run without outcomes can be trusted."""
    if result.expected:
        yield _(
            "These figures are an estimate, not a measurement: they assume that the model works as it did "
            "before."
        )
    else:
        yield _(
            "Without outcomes, and without an earlier run of this model that had them, its performance is "
            "unknown."
        )
    if result.since_last_run and result.since_last_run.had_dropped:
        yield _("The last run that had outcomes showed a drop, which this estimate cannot see.")


@table("changes", since=str, earlier=str, **columns_of(Change))
def changes_table(result: Result) -> Iterator[Row]:
    """Yields each metric's change since the reference, and since the last run."""
    for since, record in (("reference", result.since_reference), ("last_run", result.since_last_run)):
        if record:
            for change in record.changes:
                yield {"since": since, "earlier": earlier_run(record), **row_of(change)}


DISPLAY = Display(
    body=Section("changes", N_("Changes"), conclusion, is_of_one_fit=False),
    tables=[changes_table, records_table("expected", Expected, lambda result: result.expected, lists=PAIRS)],
    page_one=PageOneOffer(
        replies=[Reply(Question.QUALITY, _against_earlier_runs, order=20)],
        findings_under={PERFORMANCE_DROP: Question.QUALITY, STALE_DATA: Question.QUALITY},
    ),
)
