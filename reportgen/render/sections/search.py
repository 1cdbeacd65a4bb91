"""Shows the weak slices that a search of the columns found."""

from collections.abc import Iterator, Sequence

from reportgen.metrics.catalogue import info_in
from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.table import PAIRS, Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.digits import number
from reportgen.result.phrases import all_of
from reportgen.result.search import FoundSlice
from reportgen.result.slices import WEAK_SLICE
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, n_, sentences


def conclusion(result: Result) -> str | None:
    """Returns how many weak slices the search found, or how large an error it could have missed."""
    record = result.search
    if record is None:
        return None
    if not record.candidates:
        return _("None of the columns could be searched.")
    columns = n_("{n} column", "{n} columns", len(record.columns))
    if result.found_slices:
        return n_(
            "A search of {columns} found {n} slice where the error is clearly larger.",
            "A search of {columns} found {n} slices where the error is clearly larger.",
            len(result.found_slices),
            columns=columns,
        )
    return sentences(
        _(
            "A search of {columns} found no slice where the error is larger than chance explains.",
            columns=columns,
        ),
        _(
            "In a twentieth of the {cases}, it could miss an error of up to {times} times the usual one.",
            times=number(record.could_miss, 1),
        )
        if record.could_miss
        else None,
    )


def _on_page_one(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields the conclusion, unless a finding or the slices that the user named answer the question."""
    has_finding = lookup.is_among(WEAK_SLICE, shown) or lookup.fired(result, WEAK_SLICE)
    if not has_finding and not lookup.sliced_columns(result):
        yield conclusion(result)


def loss_label(result: Result) -> str:
    """Returns the name of the loss by which all the found slices are scored. There must be one."""
    return info_in(result, result.found_slices[0].metric).label


@table("found_slices", **columns_of(FoundSlice, [*PAIRS, "conditions"]), where=str)
def found_slices_table(result: Result) -> Iterator[Row]:
    """Yields the weak slices that the search found, each with its conditions in words."""
    for weak_slice in result.found_slices:
        yield {**row_of(weak_slice), "where": all_of(weak_slice.conditions)}


DISPLAY = Display(
    body=Section(
        "search",
        N_("Search for weak slices"),
        conclusion,
        earns_body=lambda result: bool(result.found_slices),
    ),
    tables=[found_slices_table],
    page_one=PageOneOffer(replies=[Reply(Question.FAILURES, _on_page_one, order=30)]),
)
