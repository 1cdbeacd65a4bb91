"""Keeps a check of slices from passing while some values of a column had no slice."""

from reportgen.findings.common.rule import Needs, Undecided
from reportgen.result.audit import Result
from reportgen.wording import _, n_, quoted, sentences


def with_unseen_values(needs: Needs, result: Result) -> Needs:
    """Returns the needs of a check of slices, with those of any column that has values without a slice."""
    for column in result.slice_columns:
        unseen = column.not_shown + column.too_small
        if not column.is_cut_into_ranges and unseen:
            merge = _(
                "Merge the less common values of {column}, so that each has a slice.",
                column=quoted(column.column),
            )
            return Needs(needs.rows, sentences(needs.other, merge))
    return needs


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
                ),
                with_unseen_values(Needs(), result),
            )
