"""Makes a pass on `no warnings` hold for every training run, where some checks see only one at a time."""

from collections.abc import Iterable, Sequence

from reportgen.result.audit import Result
from reportgen.verdict.bounds import worst_of
from reportgen.verdict.judging import with_verdict
from reportgen.verdict.requirements import Criterion, NoFindings
from reportgen.wording import _, quoted, sentences


def with_other_runs(
    result: Result, criteria: Sequence[Criterion], others: Iterable[tuple[str, Result]]
) -> Result:
    """Returns the result without any pass on findings that rests on which run happens to be the first.

    `others` gives each further run's name and findings. None is drawn from it once no such pass is left.
    """
    requirements, remaining = list(result.requirements), iter(others)

    def at_stake() -> list[int]:
        bans = (
            place
            for place, criterion in enumerate(criteria)
            if isinstance(criterion, NoFindings) and criterion.severity
        )
        return [place for place in bans if requirements[place].verdict == "pass"]

    while at_stake() and (other := next(remaining, None)):
        run, of_run = other
        for place in at_stake():
            (judged,) = with_verdict(of_run, [criteria[place]]).requirements
            if judged.verdict != "pass":
                lacking = _("It holds for the first run, but not for {run}.", run=quoted(run))
                changes = {"verdict": "inconclusive", "explanation": sentences(lacking, judged.explanation)}
                requirements[place] = requirements[place].model_copy(update=changes)
    if requirements == result.requirements:
        return result
    verdict = worst_of(requirement.verdict for requirement in requirements)
    return result.model_copy(update={"requirements": requirements, "verdict": verdict})
