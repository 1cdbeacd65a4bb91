"""The rules on a horizon that the follow-up does not bear out."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.result.audit import Result
from reportgen.result.digits import percent
from reportgen.result.follow_up import DOUBTFUL_HORIZON, SHORT_FOLLOW_UP
from reportgen.stats.censoring import TOO_FEW_LEFT
from reportgen.wording import N_, _, quoted, rows


def _short_follow_up(result: Result) -> Iterator[Concern]:
    """Yields a warning if a few rows stand for all who have no event by the horizon."""
    assert result.follow_up
    overall = result.follow_up.overall
    if result.follow_up.is_short:
        yield Concern(
            severity="warning",
            model=None,
            message=_("Too few {cases} were followed to the horizon to judge the risk by then."),
            advice=_("Audit the risk by an earlier time, or wait for longer follow-up."),
            evidence=_(
                "Of {rows}, {censored:,} were censored and {at_risk:,} were still at risk at the horizon.",
                rows=rows(overall.n),
                censored=overall.censored,
                at_risk=overall.at_risk,
            ),
        )


def _doubtful_horizon(result: Result) -> Iterator[Concern]:
    """Yields a warning if the risks fit the horizon only when that is read in another unit."""
    record = result.follow_up
    assert record
    if record.likelier_horizon is not None:
        yield Concern(
            severity="warning",
            model=None,
            message=_(
                "The horizon may be in another unit than {column}: the predicted risks fit {other:.0f}, and "
                "not {horizon:g}.",
                column=quoted(record.column),
                other=record.likelier_horizon,
                horizon=result.data.horizon,
            ),
            advice=_(
                "Give the horizon in the unit of the follow-up. If it is so already, waive this finding."
            ),
            evidence=_(
                "The mean predicted risk is {predicted}, and the risk by the horizon is {observed}.",
                predicted=percent(record.overall.predicted or 0),
                observed=percent(record.overall.observed.value or 0),
            ),
        )


_TOO_FEW = ", or ".join(
    f"under {count} are and the chance of staying uncensored that long is under {share:.0%}"
    for count, share in TOO_FEW_LEFT
)

RULES: tuple[Rule, ...] = (
    Rule(
        code=SHORT_FOLLOW_UP,
        question=N_("Were enough {cases} followed to the horizon?"),
        fires_when=f"Few rows are still at risk at the horizon: {_TOO_FEW}.",
        check=_short_follow_up,
        applies=lambda result: result.follow_up is not None,
        priority=Priority.VALIDITY,
        doubts_audit=True,
    ),
    Rule(
        code=DOUBTFUL_HORIZON,
        question=N_("Is the horizon in the unit of the follow-up?"),
        fires_when=(
            "The mean predicted risk is at least 3 times the risk by the horizon, and within a factor of 1.5 "
            "of the risk by 7, 12, 30, 52 or 365 times the horizon."
        ),
        check=_doubtful_horizon,
        applies=lambda result: bool(result.follow_up and result.follow_up.overall.predicted is not None),
        priority=Priority.VALIDITY,
        doubts_audit=True,
    ),
)
