"""Describes the slices that `--search` found, as a concern of the rule on weak slices."""

import math
from collections.abc import Sequence

from reportgen.findings.common.rule import Concern, Needs
from reportgen.findings.common.settling import reliable_interval, times_the_rows
from reportgen.metrics.catalogue import METRICS
from reportgen.result.audit import Result
from reportgen.result.digits import two_figures, with_span
from reportgen.result.phrases import all_of
from reportgen.result.search import FoundSlice, Search
from reportgen.wording import N_, _, listed, n_, quoted, rows, sentences, with_figure

ADVICE_ON_A_HARD_SLICE = N_(
    "For that group, quote its own figure and not the overall one. To do better there, the model needs more "
    "information."
)

UNSEEN_IN_A_SEARCH = 2.0
"""The check stays undecided if the search could miss a slice with this many times the usual error."""
_SPARE_ROWS = 1.2  # the search's reach is itself estimated


def _found_figures(found: FoundSlice, result: Result) -> str:
    """Returns words that compare the slice's error, corrected for the search, with that of other rows."""
    info, against = METRICS[found.metric].info, found.expected if found.is_unexpected else found.outside
    error_elsewhere = info.shortfall(against) or 1e-12  # the other rows may be perfect
    times = two_figures(info.shortfall(found.value or 0) / error_elsewhere)
    if not found.is_unexpected:
        return _("its error is {times} times that on the other {cases}", times=times)
    if result.data.prediction_quantiles:
        return _("its error is {times} times that on {cases} with similar predictions", times=times)
    return _("its error is {times} times that on other {cases} of the same classes", times=times)


def _advice_on_a_weak_slice(found: FoundSlice, result: Result) -> str:
    """Returns the advice to add the columns that the model lacks, or to use better those that it reads."""
    inputs = next(model.features for model in result.models if model.name == result.reviewed)
    columns = list(dict.fromkeys(condition.column for condition in found.conditions))
    unread = listed(quoted(column) for column in columns if column not in inputs)
    if not unread:
        return _(
            "The model already reads {columns}. Try a more flexible form, such as bands or an interaction, "
            "or more training data from that slice.",
            columns=listed(map(quoted, columns)),
        )
    if inputs:
        return _("Add {columns} to the model's inputs, if known when the prediction is made.", columns=unread)
    return _(
        "See whether the model reads {columns}. Add what it lacks, if that is known when the prediction is "
        "made; otherwise try a more flexible form.",
        columns=unread,
    )


def found_by_search(slices: Sequence[FoundSlice], result: Result) -> Concern:
    """Returns one concern for the slices: a warning if they are unexpectedly weak, or else a note."""
    first, is_fault = slices[0], slices[0].is_unexpected
    words = {
        "where": all_of(first.conditions),
        "size": rows(first.n),
        "figures": _found_figures(first, result),
    }
    each = (with_figure(all_of(found.conditions), with_span(found)) for found in slices)
    return Concern(
        severity="warning" if is_fault else "note",
        model=result.reviewed,
        message=sentences(
            _("The search found a weak slice, where {where} ({size}): {figures}.", **words)
            if is_fault
            else _("The search found a hard slice, where {where} ({size}): {figures}.", **words),
            not is_fault and _("That is not clearly worse than {cases} with similar predictions."),
            first.unreliable and _("A few {cases} carry much of that, so its size is unsure."),
            len(slices) > 1 and n_("It found {n} more.", "It found {n} more.", len(slices) - 1),
        ),
        advice=_advice_on_a_weak_slice(first, result) if is_fault else _(ADVICE_ON_A_HARD_SLICE),
        evidence=_(
            "{label}, corrected for the search: {each}.",
            label=METRICS[first.metric].info.label,
            each=_("; ").join(each),
        ),
        is_expected=not is_fault,
    )


def needs_of_search(search: Search, result: Result) -> Needs:
    """Returns the rows with which the search would find a small slice with twice the usual error.

    The evidence for such a slice is its Poisson deviance, which grows in proportion to the rows.
    """
    if search.could_miss is None:
        return reliable_interval(result)
    deviance_now, deviance_wanted = (
        times * math.log(times) - times + 1 for times in (search.could_miss, UNSEEN_IN_A_SEARCH)
    )
    return times_the_rows(_SPARE_ROWS * deviance_now / deviance_wanted, result)
