"""Tables of what the audit concludes, of what was audited, and of how to repeat it."""

from collections.abc import Iterator

from reportgen.render.sections import sections_of
from reportgen.render.standards import STANDARDS
from reportgen.render.tidy.table import (
    Row,
    columns_of,
    records_table,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.data import ClassCount, DataSummary
from reportgen.result.provenance import Provenance
from reportgen.result.verdicts import Check, Finding, Requirement
from reportgen.wording import _, listed

_REVIEW_FIELDS = ("model_name", "model_version", "owner", "intended_use", "data_source")


@table(**columns_of(DataSummary), task=str, rows_scored=int, rows_left_out=int)
def data_summary(result: Result) -> Iterator[Row]:
    """Yield one row that says what was read, and what was scored."""
    left_out = sum(result.data.dropped.values())
    yield {**row_of(result.data), "task": result.task, "rows_scored": result.rows, "rows_left_out": left_out}


@table(**dict.fromkeys(_REVIEW_FIELDS, str))
def review(result: Result) -> Iterator[Row]:
    """Yield one row with what the owner said about the model, if anything."""
    row = row_of(result.review)
    if any(row[field] for field in _REVIEW_FIELDS):
        yield row


@table(role=str, name=str, signature=str, date=str)
def sign_off(result: Result) -> Iterator[Row]:
    """Yield a line to sign on for each role."""
    for role in result.review.sign_off:
        yield {"role": role, "name": None, "signature": None, "date": None}


@table(standard=str, item=str, asks_for=str, see=str)
def standards(result: Result) -> Iterator[Row]:
    """Yield each item of the standards with the sections that bear on it, if the report has the index."""
    titles = {section.name: section.title for section in sections_of(result)}
    if "standards" in titles:
        for standard, items, _not_covered in STANDARDS:
            for item, asks_for, names in items:
                see = listed(title for name, title in titles.items() if name in names)
                yield {"standard": _(standard), "item": item, "asks_for": _(asks_for), "see": see or None}


@table(kind=str, name=str, value=object)
def reproducibility(result: Result) -> Iterator[Row]:
    """Yield the facts of the run, the settings that are not defaults, and the packages' versions."""
    run = result.provenance
    facts = {name: getattr(run, name) for name in columns_of(Provenance)}
    facts["schema_version"] = result.schema_version
    for kind, values in (("run", facts), ("setting", run.settings), ("version", run.versions)):
        for name, value in values.items():
            yield {"kind": kind, "name": name, "value": value}


TABLES = (
    records_table("requirements", Requirement, lambda result: result.requirements),
    records_table("findings", Finding, lambda result: result.findings, lists=["slices"]),
    records_table("checks", Check, lambda result: result.checks),
    data_summary,
    records_table("class_counts", ClassCount, lambda result: result.data.classes),
    review,
    sign_off,
    standards,
    reproducibility,
)
