"""The rule on predictions that seem to come from cross-validation, though `--fold` was not given."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.result.audit import Result
from reportgen.result.folds import UNDECLARED_FOLDS
from reportgen.wording import N_, _, quoted, sentences


def _undeclared_folds(result: Result) -> Iterator[Concern]:
    """Yields a concern about a column that looks like folds. It is a warning if models are compared."""
    columns, are_compared = result.data.undeclared_folds, bool(result.comparisons)
    yield Concern(
        severity="warning" if are_compared else "note",
        model=None,
        message=sentences(
            _(
                "The column {column} suggests that the predictions come from several fits, on parts of one "
                "table.",
                column=quoted(columns[0]),
            ),
            are_compared
            and _(
                "The comparison of the models leaves out the variance between those fits, so its "
                "intervals may be too narrow."
            ),
        ),
        advice=_(
            'Run the audit again, and name the folds (--fold "{columns}").', columns=",".join(columns[:2])
        ),
        evidence=_("Its values are those of cross-validation folds, and they are of about equal size."),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=UNDECLARED_FOLDS,
        question=N_("Was the audit told how the predictions were made?"),
        fires_when=(
            "Without --fold, a column holds values such as Fold01, in groups of about equal size. A "
            "warning when models are compared, else a note."
        ),
        check=_undeclared_folds,
        applies=lambda result: bool(result.data.undeclared_folds),
        priority=Priority.VALIDITY,
    ),
)
