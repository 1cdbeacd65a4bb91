"""Where does the model fail, among all slices of up to three conditions on the columns of --search?"""

from reportgen.analysis.search.study import search_of
from reportgen.analysis.shared.context import Context
from reportgen.result.search import SearchPart


def applies(context: Context) -> bool:
    """Returns whether a search was asked for, even if none of its columns can be used."""
    return context.is_scored and bool(context.rows.searched or context.dataset.left_out.not_searched)


def measure(context: Context) -> SearchPart:
    """Returns what was searched, and the weak slices that were found."""
    search, found = search_of(context.rows, context.scored, context.dataset.left_out.not_searched)
    return SearchPart(search=search, found_slices=found)
