"""What goes on page one. HTML, PDF, Markdown and the terminal all show this one selection.

It answers its questions in order. Each score stands once, in the table; sentences say what follows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.render import answers, lookup, refit_answers
from reportgen.render.decision import decision_of
from reportgen.render.scope import scope
from reportgen.render.score_table import Against, Headline, comparators, main_scores
from reportgen.render.text import word
from reportgen.result.audit import Result
from reportgen.result.calibration import CERTAIN_MISS, MISCALIBRATED
from reportgen.result.changes import PERFORMANCE_DROP, STALE_DATA
from reportgen.result.comparison import Ranked
from reportgen.result.data import CLASS_IMBALANCE, DEPENDENT_ROWS, FEW_ROWS, ROWS_DROPPED
from reportgen.result.drift import PENDING_LABELS
from reportgen.result.error_overlap import CORRELATED_ERRORS
from reportgen.result.folds import UNDECLARED_FOLDS
from reportgen.result.intervals import FEW_RESAMPLES, INFLUENTIAL_ROWS, UNRELIABLE_INTERVAL
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE, SUSPICIOUSLY_PERFECT
from reportgen.result.ranges import UNBOUNDED_RANGE, UNDERCOVERING_RANGE
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.slices import WEAK_SLICE
from reportgen.result.stability import HIGH_BIAS, HIGH_VARIANCE, OVERFITTING
from reportgen.result.thresholds import TUNED_THRESHOLD
from reportgen.result.verdicts import Finding, Requirement
from reportgen.wording import _, listed, n_, sentences

_OF_THE_SCORES = {
    *(NO_BETTER_THAN_BASELINE, INVERTED_SCORE, SUSPICIOUSLY_PERFECT, PERFORMANCE_DROP, STALE_DATA),
    *(FEW_ROWS, FEW_RESAMPLES, UNRELIABLE_INTERVAL, INFLUENTIAL_ROWS, CLASS_IMBALANCE),
    *(ROWS_DROPPED, DEPENDENT_ROWS, PENDING_LABELS, UNDECLARED_FOLDS, TUNED_THRESHOLD),
    *(TRAIN_TEST_OVERLAP, LEAKING_FEATURE),
}
_LEADERS = 5
_SELDOM_NEWS = {CLASS_IMBALANCE, CORRELATED_ERRORS}
_OF_CALIBRATION = {
    MISCALIBRATED,
    CERTAIN_MISS,
    SYSTEMATIC_ERROR,
    UNDERCOVERING_RANGE,
    UNBOUNDED_RANGE,
}
_OF_REFITS = {HIGH_BIAS, HIGH_VARIANCE, OVERFITTING}
_OF_MEMBERS = {CORRELATED_ERRORS}


@dataclass(frozen=True)
class Room:
    """How much page one may hold. Whatever is cut is given in full later in the report."""

    metrics: int
    findings: int
    requirements: int
    characters: int
    open_checks: int = 4
    chart: bool = True
    small_type: bool = False


# The PDF takes the first of these that fits on one page.
ROOMS = (
    Room(metrics=4, findings=4, requirements=4, characters=600),
    Room(metrics=4, findings=4, requirements=4, characters=600, small_type=True),
    Room(metrics=3, findings=4, requirements=3, characters=500, open_checks=2, small_type=True),
    Room(metrics=4, findings=4, requirements=3, characters=500, open_checks=3, small_type=True, chart=False),
    Room(metrics=3, findings=3, requirements=3, characters=260, open_checks=2, small_type=True, chart=False),
    Room(metrics=2, findings=2, requirements=2, characters=240, open_checks=1, small_type=True, chart=False),
    Room(metrics=1, findings=1, requirements=1, characters=80, open_checks=1, small_type=True, chart=False),
)


@dataclass(frozen=True)
class Answer:
    question: str
    findings: list[Finding]
    sentences: list[str]

    @property
    def text(self) -> str:
        return sentences(*self.sentences)

    def __bool__(self) -> bool:
        return bool(self.findings or self.sentences)


@dataclass(frozen=True)
class PageOne:
    room: Room
    title: str
    byline: str
    scope: str
    tone: str
    """A verdict, or else `open`."""
    decision: str
    verdict: str
    requirements: list[Requirement]
    more_requirements: int
    headlines: list[Headline]
    against: list[Against]
    leaders: dict[int, Ranked]
    """Of three models or more: the first few and the one under review, by their places."""
    quality: Answer
    calibration: Answer
    failures: Answer
    steadiness: Answer
    joint_failures: Answer
    actions: list[str]
    findings: list[Finding]
    more_findings: list[Finding]
    tally: str

    def beyond_the_table(self, requirement: Requirement) -> str:
        """Its explanation, unless that only repeats a row of the table."""
        if not (requirement.is_plain and any(row.info.name == requirement.metric for row in self.headlines)):
            return requirement.explanation
        is_open = requirement.verdict == "inconclusive"
        return _("Its interval reaches both sides of the bound.") if is_open else ""

    def tag(self, finding: Finding) -> str:
        return tag_of(finding, self.findings)

    @property
    def answers(self) -> list[Answer]:
        """The answers in their order. Only the first stands even when it has nothing but its table."""
        later = (self.calibration, self.failures, self.steadiness, self.joint_failures)
        return [self.quality, *filter(None, later)]

    @property
    def sentences(self) -> list[str]:
        return [text for answer in self.answers for text in answer.sentences]


def page_one(result: Result, room: Room = ROOMS[0]) -> PageOne:
    worst_first = ["fail", "inconclusive", "pass"]
    requirements = sorted(result.requirements, key=lambda r: worst_first.index(r.verdict))[
        : room.requirements
    ]
    of_scores, of_calibration, others, of_refits, of_members = _by_question(
        result, _main_findings(result)[: room.findings]
    )
    findings = [*of_scores, *of_calibration, *others, *of_refits, *of_members]
    headlines = main_scores(result, requirements)[: room.metrics]
    decision = decision_of(result)
    return PageOne(
        room=room,
        title=lookup.title(result),
        byline=_byline(result),
        scope=scope(result),
        tone=decision.tone,
        decision=decision.headline,
        verdict=decision.reason,
        requirements=requirements,
        more_requirements=len(result.requirements) - len(requirements),
        headlines=headlines,
        against=comparators(result, headlines),
        leaders={
            place: one
            for place, one in enumerate(
                result.ranking if len(result.ranking) > 2 and room.chart else [], start=1
            )
            if place <= _LEADERS or one.model == result.reviewed
        },
        quality=Answer(_("How good is it?"), of_scores, answers.quality(result)),
        calibration=Answer(
            answers.question_of_calibration(result),
            of_calibration,
            answers.calibration(result, of_calibration),
        ),
        failures=Answer(_("Where does it fail?"), others, answers.failures(result, others)),
        steadiness=Answer(
            _("Is it weak, or unsteady?"), of_refits, refit_answers.steadiness(result, of_refits)
        ),
        joint_failures=Answer(
            _("Do its parts fail together?"), of_members, refit_answers.joint_failures(result)
        ),
        actions=list(dict.fromkeys(_actions(result, findings))),
        findings=findings,
        more_findings=[f for f in result.ranked_findings() if not any(f is shown for shown in findings)],
        tally=check_tally(result),
    )


def _by_question(result: Result, findings: Sequence[Finding]) -> list[list[Finding]]:
    """Returns the findings under each question that follows the verdict, in the order of the page."""
    of_scores, of_calibration, others, of_refits, of_members = groups = [list[Finding]() for _n in range(5)]
    for finding in findings:
        if finding.code in _OF_THE_SCORES:
            of_scores.append(finding)
        elif finding.code in _OF_CALIBRATION:
            of_calibration.append(finding)
        elif finding.code in _OF_REFITS and finding.model == result.reviewed:
            of_refits.append(finding)
        elif finding.code in _OF_MEMBERS and finding.model == result.reviewed:
            of_members.append(finding)
        else:
            others.append(finding)
    return groups


def _main_findings(result: Result) -> list[Finding]:
    """All that are or were serious. Notes fill up to two places: none about a rival, and no filler."""
    chosen: list[Finding] = []
    for finding in result.ranked_findings():
        has_place = len(chosen) < 2 and all(finding.code != other.code for other in chosen)
        is_filler = finding.code in _SELDOM_NEWS or (finding.is_expected and finding.code != WEAK_SLICE)
        if finding.severity != "note" or (has_place and not is_filler and not result.is_about_rival(finding)):
            chosen.append(finding)
    return chosen


def tag_of(finding: Finding, shown: Sequence[Finding]) -> str:
    """Among several it has a number, by which its advice is known."""
    kind = word(finding.severity if finding.waived is None else "waived")
    place = next(at for at, one in enumerate(shown, start=1) if one is finding)
    return f"{kind} {place}" if len(shown) > 1 else kind


def _actions(result: Result, findings: Sequence[Finding]) -> Iterator[str]:
    own = answers.next_steps(result)
    # The remedies were measured, so they stand for the general advice on bias and variance.
    measured = _OF_REFITS if lookup.has_remedies(result) else set()
    advice = [
        _("On {finding}: {advice}", finding=tag_of(one, findings), advice=lookup.advice(result, one))
        if len(findings) > 1
        else lookup.advice(result, one)
        for one in findings
        if one.waived is None and one.code not in measured
    ]
    if any(one.verdict == "fail" for one in result.requirements):
        yield _("Do not approve it while a requirement fails.")
    yield from (*advice, *own)
    unsettled = [one for one in result.requirements if one.verdict == "inconclusive"]
    needed = [one.rows_to_settle for one in unsettled if one.rows_to_settle]
    if needed and len(needed) == len(unsettled):
        yield _("Audit about {count:,} {cases} to settle what is open.", count=max(needed))
    elif needed:
        yield _("Audit about {count:,} {cases} to settle some of what is open.", count=max(needed))
    elif result.verdict == "inconclusive" and not advice and not own:
        yield _("Settle the open requirements before approving it.")
    elif not (advice or own or result.verdict == "fail"):
        yield (
            _("Audit it again as new {cases} come in.")
            if result.verdict
            else _("Decide what it must achieve, and state that as requirements (--require).")
        )


def _byline(result: Result) -> str:
    review = result.review
    details = (
        review.title and review.model_name and _("Model: {name}", name=review.model_name),
        review.model_version and _("Version: {name}", name=review.model_version),
        review.period and _("Period: {name}", name=review.period),
        review.owner and _("Owner: {name}", name=review.owner),
    )
    return " · ".join(filter(None, details))


def check_tally(result: Result) -> str:
    n, total = Counter[str](check.status for check in result.checks), len(result.checks)
    if n["passed"] == total > 1:
        return _("All {total} checks passed.", total=total)
    told = {
        "passed": _("{n} passed", n=n["passed"]),
        "fired": _("{n} led to a finding", n=n["fired"]),
        "explained": _("{n} pointed to the same cause", n=n["explained"]),
        "undecided": _("{n} could not be settled by these data", n=n["undecided"]),
        "skipped": _("{n} could not run", n=n["skipped"]),
    }
    parts = listed(text for status, text in told.items() if n[status])
    return (
        _("Of {checks}, {parts}.", checks=n_("{n} check", "{n} checks", total), parts=parts) if parts else ""
    )
