"""Shows how far the cases have shifted, by each watched column's population stability index (PSI)."""

from collections.abc import Iterator, Sequence

from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.table import Row, records_table, table
from reportgen.result.audit import Result
from reportgen.result.digits import number
from reportgen.result.drift import PENDING_LABELS, POPULATION_SHIFT, PSI_THAT_MATTERS, Drift
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, quoted, sentences

_MOST_REASONS = 3
_BEYOND_CHANCE = 0.05


def conclusion(result: Result) -> str | None:
    """Returns the sentence on the largest drift, and why any column was not compared."""
    reasons = [column.reason for column in result.uncompared[:_MOST_REASONS]]
    return sentences(_largest_drift(result) if result.drift else None, *reasons) or None


def _largest_drift(result: Result) -> str:
    """Returns which column moved most, and what the check made of that."""
    largest, broken = result.drift[0], result.broken_columns  # the analysis stores the largest first
    if broken and lookup.fired(result, POPULATION_SHIFT):
        largest = next(drift for drift in result.drift if not (drift.is_output or drift.column in broken))
    values = {
        "column": _("the model's output") if largest.is_output else quoted(largest.column),
        "psi": number(largest.psi, 2),
    }
    if lookup.fired(result, POPULATION_SHIFT):
        return _("The cases have changed, most of all in {column}, whose PSI is {psi}.", **values)
    if lookup.status(result, POPULATION_SHIFT) == "explained":
        return _(
            "The largest shift is in {column}, whose PSI is {psi}. A broken input explains it.", **values
        )
    since = result.since_reference or result.since_last_run
    if largest.is_output and since and since.is_paired:
        return _("The cases are the same, so the PSI of {psi} in {column} comes from the model.", **values)
    if lookup.status(result, POPULATION_SHIFT) == "skipped":
        return _("Of the columns that were compared, {column} has the largest PSI, {psi}.", **values)
    if lookup.passed(result, POPULATION_SHIFT):
        return _(
            "The cases have not changed by an amount that matters: the largest PSI is {psi}, for {column}.",
            **values,
        )
    return _("No large change in the cases is clear, but the {cases} are too few to rule one out.")


def moved(result: Result) -> list[Drift]:
    """Returns the columns that have new values, or that moved beyond chance by what may matter."""
    return [
        drift
        for drift in result.drift
        if drift.new_labels or (drift.p_value < _BEYOND_CHANCE and drift.high >= PSI_THAT_MATTERS)
    ]


def unmoved(result: Result) -> list[Drift]:
    """Returns the other columns, whose charts would show the same bars twice."""
    charted = moved(result)
    return [drift for drift in result.drift if drift not in charted]


def _details_conclusion(result: Result) -> str | None:
    """Returns the opening of the appendix, or None if the body has every column."""
    return _("These columns show no shift that is both clear and large.") if unmoved(result) else None


def _on_page_one(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields the conclusion for a run without outcomes, where drift is the only sign of failure."""
    is_told = (
        lookup.is_among(POPULATION_SHIFT, shown) or lookup.status(result, POPULATION_SHIFT) == "explained"
    )
    if result.data.scored == "unlabelled" and not is_told:
        yield conclusion(result)


def paired_bars(drift: Drift, side: int) -> str:
    """Returns an SVG path, 100 by 24, of each bin's share before (`side` 0) or now (1).

    Each bin has a slot, with the bar of before at its left and the bar of now beside that. Both sides share
    one scale.
    """
    sides = [[share or 0 for share in shares] for shares in (drift.before, drift.now)]
    tallest, width = max(map(max, sides)) or 1, 100 / len(drift.bins)
    bars = []
    for place, share in enumerate(sides[side]):
        left, rise = (place + 0.42 * side) * width, -24 * share / tallest  # in SVG, y runs down
        bars.append(f"M{left:.1f} 24v{rise:.1f}h{0.4 * width:.2f}V24z")
    return "".join(bars)


def outer_bins(drift: Drift) -> tuple[str, str]:
    """Returns the labels of the leftmost and the rightmost bar."""
    return drift.bins[0], drift.bins[-1]


@table("drift_bins", column=str, bin=str, before=float, now=float)
def drift_bins_table(result: Result) -> Iterator[Row]:
    """Yields the share of the rows in each bin of a watched column, before and now."""
    for drift in result.drift:
        for label, before, now in zip(drift.bins, drift.before, drift.now, strict=True):
            yield {"column": drift.column, "bin": label, "before": before, "now": now}


DISPLAY = Display(
    body=Section("drift", N_("Population shift"), conclusion),
    appendix=Section("drift_details", N_("Other columns"), _details_conclusion),
    tables=[
        records_table(
            "drift", Drift, lambda result: result.drift, lists=["bins", "before", "now", "new_labels"]
        ),
        drift_bins_table,
    ],
    page_one=PageOneOffer(
        replies=[Reply(Question.FAILURES, _on_page_one, order=10)],
        findings_under={PENDING_LABELS: Question.QUALITY},
    ),
)
