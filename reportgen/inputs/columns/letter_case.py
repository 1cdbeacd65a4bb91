"""Labels that differ only in letter case: slips of the hand, or classes of their own, as in OCR."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import is_code, listing, quote, tidy
from reportgen.inputs.numbers import TEXT

_COMMON = 0.2
"""Of a label's rows: a second spelling that is this common may be meant."""
_INVISIBLE = "\N{WORD JOINER}"


def with_case_settled(truth: Column, preds: Sequence[Column], hints: Hints) -> list[Column]:
    """Returns the truth and then the predictions, or stops if letter case may tell classes apart.

    Labels are compared without regard to case. So where it is kept, an invisible mark holds them apart.
    """
    columns, known = [truth, *preds], pd.Series([str(label) for label in hints.known_classes], dtype=TEXT)
    if hints.letter_case == "ignore":
        return columns
    if twins := _twins(known):
        raise InputError(
            f"The fitted model has the classes {listing(twins[0])}, which differ only in letter case. Give "
            f"its predictions with {flag('pred')} and {flag('letter_case', 'keep')}, or merge them with "
            f"{flag('letter_case', 'ignore')}."
        )
    if truth.is_typed:
        return columns
    if hints.letter_case == "keep":
        all_twins = _twins(pd.concat([column.text for column in columns]))
        marked = {
            text: text + _INVISIBLE * place
            for group in all_twins
            for place, text in enumerate(sorted(group, reverse=True))
        }
        return [replace(column, values=column.text.replace(marked)) for column in columns]
    for group in _twins(truth.text):
        is_common = sorted(group.values())[-2] >= _COMMON * sum(group.values())
        # With just two labels but for case, as in a binary truth, the spellings are merged unasked.
        if is_common and truth.text.str.casefold().nunique() != 2:
            raise InputError(
                f"Column {quote(truth.name)} holds {listing(group)}, which may be one label or several. Say "
                f"which: {flag('letter_case', 'ignore')} or {flag('letter_case', 'keep')}."
            )
    return columns


def _twins(text: "pd.Series[str]") -> list[dict[str, int]]:
    """Returns each set of labels that differ only in case, with their counts. Yes and YES are one answer."""
    groups = defaultdict[str, dict[str, int]](dict)
    for label, count in text.value_counts().iloc[: 4 * MAX_CLASSES].items():
        if not is_code(label):
            spellings = groups[tidy(label).casefold()]
            spellings[tidy(label)] = spellings.get(tidy(label), 0) + count
    return [group for group in groups.values() if len(group) > 1]
