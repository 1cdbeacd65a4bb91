"""The section on who owns the model and what it is for, with lines to sign on."""

from collections.abc import Iterator

from reportgen.render.display import Display, Section
from reportgen.render.shared.text import word
from reportgen.render.table import Row, row_of, table
from reportgen.result.audit import Result
from reportgen.wording import N_, _, n_, sentences

_REVIEW_FIELDS = ("model_name", "model_version", "owner", "intended_use", "data_source")


def conclusion(result: Result) -> str | None:
    """Returns what those who sign should know, or None if the user gave no details, roles or comments."""
    has_details = any(getattr(result.review, field) for field in _REVIEW_FIELDS)
    if not (has_details or result.review.sign_off or result.comments):
        return None
    if result.verdict:
        verdict = _("The verdict is “{verdict}”.", verdict=word(result.verdict))
    else:
        verdict = _("No requirements were set.")
    serious = sum(finding.waived is None and finding.severity != "note" for finding in result.findings)
    if not serious:
        return sentences(verdict, _("No finding stands at the level of a warning or above."))
    standing = n_(
        "{n} finding stands at the level of a warning or above.",
        "{n} findings stand at the level of a warning or above.",
        serious,
    )
    return sentences(verdict, standing)


@table("review", **dict.fromkeys(_REVIEW_FIELDS, str))
def review_table(result: Result) -> Iterator[Row]:
    """Yields one row with what the owner said about the model, if anything."""
    row = row_of(result.review)
    if any(row[field] for field in _REVIEW_FIELDS):
        yield row


@table("sign_off", role=str, name=str, signature=str, date=str)
def sign_off_table(result: Result) -> Iterator[Row]:
    """Yields a line to sign on for each role."""
    for role in result.review.sign_off:
        yield {"role": role, "name": None, "signature": None, "date": None}


DISPLAY = Display(
    body=Section("review", N_("Review and sign-off"), conclusion), tables=[review_table, sign_off_table]
)
