"""Keeps a check of slices from passing while some values of a column had no slice."""

from reportgen.findings.common.rule import Undecided
from reportgen.result.audit import Result
from reportgen.wording import n_, quoted


def rule_out_unseen_values(result: Result) -> None:
    """Raises Undecided if some value of a column was pooled with others, or had too few rows."""
    for column in result.slice_columns:
        if not column.is_cut_into_ranges and (unseen := column.not_shown + column.too_small):
            raise Undecided(
                n_(
                    "{n} value of {column} had no slice of its own.",
                    "{n} values of {column} had no slice of their own.",
                    unseen,
                    column=quoted(column.column),
                )
            )
