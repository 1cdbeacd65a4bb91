"""Where does the model fail, among all slices of up to three conditions on the columns of --search?"""

from reportgen.analysis.search.study import search_of
from reportgen.analysis.shared.context import Context
from reportgen.result.search import Search, SearchPart
from reportgen.wording import _


def applies(context: Context) -> bool:
    """Returns whether a search was asked for, even if none of its columns can be used."""
    return context.is_scored and bool(context.rows.searched or context.dataset.left_out.not_searched)


def measure(context: Context) -> SearchPart:
    """Returns what was searched, and the weak slices that were found."""
    left_out = context.dataset.left_out.not_searched
    if context.rows.is_censored:  # rows that were followed for longer would seem to be a weak slice
        reasons = dict.fromkeys(context.rows.searched, _("the search cannot allow for censoring"))
        return SearchPart(search=Search(columns=[], left_out={**left_out, **reasons}, candidates=0))
    search, found = search_of(context.rows, context.scored, left_out)
    return SearchPart(search=search, found_slices=found)
