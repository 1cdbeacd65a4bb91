"""What goes on page one. HTML, PDF, Markdown and the terminal all show this one selection."""

from collections import Counter
from dataclasses import dataclass

from reportgen.metrics.catalogue import traits_of
from reportgen.render import lookup
from reportgen.render.bars import Scale, whole_scale
from reportgen.render.sentences import plain_sentences, scope
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.performance import Baseline, MetricInfo
from reportgen.result.verdicts import Check, Finding, Requirement
from reportgen.tasks import task_of
from reportgen.wording import _, listed, n_, sentences

_LINES_FOR_CHECKS = 16
_FEWEST_CHECKS = 4


@dataclass(frozen=True)
class Room:
    """How much page one may hold. Whatever is cut is given in full later in the report."""

    metrics: int
    findings: int
    requirements: int
    characters: int
    checks: bool = False
    small_type: bool = False


# The PDF takes the first of these that fits on one page.
ROOMS = (
    Room(metrics=4, findings=4, requirements=4, characters=600, checks=True),
    Room(metrics=4, findings=4, requirements=4, characters=600),
    Room(metrics=4, findings=4, requirements=4, characters=600, small_type=True),
    Room(metrics=3, findings=3, requirements=3, characters=400, small_type=True),
    Room(metrics=2, findings=2, requirements=2, characters=240, small_type=True),
    Room(metrics=1, findings=1, requirements=1, characters=90, small_type=True),
)


@dataclass(frozen=True)
class Headline:
    info: MetricInfo
    interval: Interval
    baseline: Baseline | None
    scale: Scale

    @property
    def mark(self) -> float | None:
        """Where the bar's upright line stands."""
        if self.baseline or self.info.direction:
            return self.baseline.value if self.baseline else None
        return traits_of(self.info).perfect if self.info.perfect is None else self.info.perfect

    @property
    def better(self) -> str | None:
        if self.info.direction is None:
            if (ideal := self.mark) is None:
                return None
            return _("nearer {ideal:g} is better", ideal=ideal) if ideal else _("nearer zero is better")
        return _("higher is better") if self.info.direction == "higher" else _("lower is better")

    @property
    def given(self) -> str | None:
        """What a user's own function received."""
        names = {
            "labels": _("the predicted labels"),
            "scores": _("the scores"),
            "numbers": _("the predictions"),
        }
        return self.info.given and _("worked out from {names}", names=names[self.info.given])


@dataclass(frozen=True)
class PageOne:
    room: Room
    title: str
    byline: str
    scope: str
    verdict: str | None
    requirements: list[Requirement]
    more_requirements: int
    sentences: list[str]
    headlines: list[Headline]
    findings: list[Finding]
    more_findings: list[Finding]
    passed: list[Check]
    undecided: list[Check]
    tally: str


def page_one(result: Result, room: Room = ROOMS[0]) -> PageOne:
    worst_first = ["fail", "inconclusive", "pass"]
    requirements = sorted(result.requirements, key=lambda r: worst_first.index(r.verdict))[
        : room.requirements
    ]
    findings = _main_findings(result)[: room.findings]
    spare = (
        _LINES_FOR_CHECKS
        - 2 * len(lookup.checks(result, "undecided"))
        - 5 * len(findings)
        - (5 + 3 * len(requirements) if requirements else 0)
    )
    return PageOne(
        room=room,
        title=lookup.title(result),
        byline=_byline(result),
        scope=scope(result),
        verdict=_qualified_verdict(result),
        requirements=requirements,
        more_requirements=len(result.requirements) - len(requirements),
        sentences=plain_sentences(result),
        headlines=headlines(
            result, (*(r.metric or "" for r in requirements), *task_of(result).supporting_metrics)
        )[: room.metrics],
        findings=findings,
        more_findings=[f for f in result.ranked_findings() if not any(f is shown for shown in findings)],
        passed=lookup.checks(result, "passed")[: spare if room.checks and spare >= _FEWEST_CHECKS else 0],
        undecided=lookup.checks(result, "undecided")[: room.findings],
        tally=check_tally(result),
    )


def _main_findings(result: Result) -> list[Finding]:
    """All that are or were serious. Notes fill up to three places: one of a kind, and none about a rival."""
    chosen: list[Finding] = []
    for finding in result.ranked_findings():
        has_place = len(chosen) < 3 and all(finding.code != other.code for other in chosen)
        if finding.severity != "note" or (has_place and not result.is_about_rival(finding)):
            chosen.append(finding)
    return chosen


def _byline(result: Result) -> str:
    review = result.review
    details = {
        "Model": review.title and review.model_name,
        "Version": review.model_version,
        "Period": review.period,
        "Owner": review.owner,
    }
    return " · ".join(f"{name}: {text}" for name, text in details.items() if text)


def headlines(result: Result, first: tuple[str, ...] = ()) -> list[Headline]:
    """The reviewed model's metrics: the headline, then those in `first`, then the rest."""
    infos = {info.name: info for info in result.metrics}
    rows = []
    for name in dict.fromkeys([result.headline.name, *first, *infos]):
        if name in infos and (interval := result.score(name)):
            baseline = result.baseline(name)
            scale = whole_scale(interval, baseline.value if baseline else None, infos[name])
            rows.append(Headline(infos[name], interval, baseline, scale))
    return rows


def verdict_sentence(result: Result) -> str | None:
    total = len(result.requirements)
    if not total:
        return None
    failed, open_ = (sum(r.verdict == v for r in result.requirements) for v in ("fail", "inconclusive"))
    if not failed and not open_:
        return {1: _("The requirement is met."), 2: _("Both requirements are met.")}.get(
            total, _("All {total} requirements are met.", total=total)
        )
    if not failed and result.doubts():
        return _("No requirement can pass while the audit itself is in doubt; see the findings.")
    if total == 1:
        return _("The requirement is not met.") if failed else _("These data cannot settle the requirement.")
    parts = (
        failed and n_("{n} is not met", "{n} are not met", failed),
        open_ and _("{open} cannot be settled by these data", open=open_),
    )
    return _("Of {total} requirements, {items}.", total=total, items=listed(part for part in parts if part))


def _qualified_verdict(result: Result) -> str | None:
    """A reader may stop at a green box, so it must own up to what is still wrong."""
    told = verdict_sentence(result)
    standing = sum(
        f.severity != "note" and f.waived is None and not result.is_about_rival(f) for f in result.findings
    )
    if told and standing and result.verdict == "pass":
        return sentences(
            told,
            n_("Even so, {n} finding needs attention.", "Even so, {n} findings need attention.", standing),
        )
    return told


def check_tally(result: Result) -> str:
    n, total = Counter[str](check.status for check in result.checks), len(result.checks)
    if n["passed"] == total > 1:
        return _("All {total} checks passed.", total=total)
    told = {
        "passed": _("{n} passed", n=n["passed"]),
        "fired": _("{n} led to a finding", n=n["fired"]),
        "explained": _("{n} pointed to the same cause", n=n["explained"]),
        "undecided": _("{n} could not be settled by these rows", n=n["undecided"]),
        "skipped": _("{n} could not run", n=n["skipped"]),
    }
    parts = listed(text for status, text in told.items() if n[status])
    return (
        _("Of {checks}, {parts}.", checks=n_("{n} check", "{n} checks", total), parts=parts) if parts else ""
    )
