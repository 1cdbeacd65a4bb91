"""The rule on checked items that are no random part of all the items."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.result.audit import Result
from reportgen.result.checked import CHECKS_NOT_RANDOM
from reportgen.result.digits import number
from reportgen.wording import N_, _, quoted

ERROR_RATE = 0.01


def _checks_not_random(result: Result) -> Iterator[Concern]:
    """Yields a warning for each system whose checked items differ. A rival's would spoil the comparisons."""
    for judge in result.judges:
        if judge.p_value is not None and judge.p_value * len(result.judges) < ERROR_RATE:
            yield Concern(
                severity="warning",
                model=None,
                message=_(
                    "The items that people checked for {model} are unlike the others, so the correction of "
                    "the judge may be wrong.",
                    model=quoted(judge.model),
                ),
                advice=_(
                    "Have people check items that are drawn at random, whatever the judge said of them."
                ),
                evidence=_(
                    "The judge's marks differ in level or in spread beyond chance. Their mean is {checked} "
                    "on the checked items, and {others} on the others.",
                    checked=number(judge.on_checked),
                    others=number(judge.on_others),
                ),
            )


RULES: tuple[Rule, ...] = (
    Rule(
        code=CHECKS_NOT_RANDOM,
        question=N_("Does the judge mark the checked items as it marks the others?"),
        fires_when=(
            "The judge's marks of the checked items differ from those of the others, in their mean or their "
            f"spread, with a p-value under {ERROR_RATE} after allowing for the number of systems."
        ),
        check=_checks_not_random,
        applies=lambda result: any(judge.p_value is not None for judge in result.judges),
        priority=Priority.VALIDITY,
        doubts_audit=True,
    ),
)
