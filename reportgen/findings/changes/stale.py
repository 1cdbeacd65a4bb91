"""The rule on data that an earlier run has already audited."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule
from reportgen.result.audit import Result
from reportgen.result.changes import (
    STALE_DATA,
)
from reportgen.wording import N_, _


def _has_history(result: Result) -> bool:
    """Returns whether there is an earlier run to compare with."""
    return result.since_last_run is not None


def _stale_data(result: Result) -> Iterator[Concern]:
    """Yields a concern if an earlier run had the same data."""
    since = result.since_last_run
    assert since is not None
    if not (since.same_data or since.repeats_older):
        if since.damaged:
            raise CannotCheck(_("The last run, {name}, is damaged.", name=since.damaged[0]))
        return
    evidence = _(
        "Both runs have the same {cases}, in some order; the data hash is {data_hash}.",
        data_hash=result.provenance.data_hash[:16],
    )
    if since.repeated or since.repeats_older:
        yield Concern(
            severity="warning",
            model=None,
            message=_("The data is the same as in the last run, so this audit says nothing new.")
            if since.repeated
            else _(
                "The data is the same as in the run of {when}, so this audit says nothing new.",
                when=since.repeats_older,
            ),
            advice=_(
                "Check that the job delivering the data still runs, and that the audit reads its newest file."
            ),
            evidence=evidence,
        )
    else:
        yield Concern(
            severity="note",
            model=None,
            message=_(
                "The data is the same as in the last run; only the model or the settings have changed."
            ),
            advice=_(
                "Confirm on new data: choosing among models on the same {cases} flatters the one chosen."
            ),
            evidence=evidence,
        )


RULES: tuple[Rule, ...] = (
    Rule(
        code=STALE_DATA,
        question=N_("Is the data new since the last run?"),
        fires_when=(
            "The data has the same hash as in an earlier run. A warning when the figures are the same too; "
            "a note when it is the last run's, and the model or the settings changed them."
        ),
        check=_stale_data,
        applies=_has_history,
        labels="none",
        doubts_audit=True,
        priority=Priority.OVERSIGHT,
    ),
)
