"""What goes on page one, in its order of importance.

That is the verdict and its reason, the scores, the main findings beside one chart, and what to do.
Each score stands once, in the table; sentences say what follows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from reportgen.render.charts.chart import Chart
from reportgen.render.frame import checks
from reportgen.render.frame.requirements import MOST_ON_PAGE_ONE
from reportgen.render.page_one.actions import actions_of
from reportgen.render.page_one.answers import Answer, answers_of
from reportgen.render.page_one.decision import decision_of
from reportgen.render.page_one.findings import left_over, main_findings, still_open, tag_of
from reportgen.render.page_one.one_run import of_one_run
from reportgen.render.page_one.scope import scope
from reportgen.render.page_one.scores import Comparator, comparators, main_scores
from reportgen.render.questions import Question
from reportgen.render.sections.performance.scores import ScoreRow
from reportgen.render.shared import lookup
from reportgen.render.topics import OFFERS_OF_ONE_RUN, PAGE_ONE_OFFERS
from reportgen.result.audit import Result
from reportgen.result.comparison import Ranked
from reportgen.result.verdicts import Finding, Requirement
from reportgen.wording import _, sentences

_MOST_LEADERS = 5
_WORST_FIRST = ("fail", "inconclusive", "pass")
_MAIN_CHARTS = sorted(
    (offer.main_chart for offer in PAGE_ONE_OFFERS if offer.main_chart), key=lambda offer: offer.order
)
_OF_ONE_RUN = [offer.main_chart for offer in OFFERS_OF_ONE_RUN]


@dataclass(frozen=True)
class Room:
    """How much page one may hold. Whatever is cut is given in full later in the report."""

    metrics: int = 4
    findings: int = 3
    """Critical findings, and reasons not to trust the figures, stand even beyond this number."""
    requirements: int = MOST_ON_PAGE_ONE
    """This many are explained. The others are named."""
    characters: int = 600
    small_type: bool = False
    close_lines: bool = False
    answers: bool = True
    chart: bool = True


# The PDF takes the first of these that fits on one page.
_TIGHT = Room(metrics=3, characters=500, small_type=True, close_lines=True)
_BARE = replace(_TIGHT, answers=False, chart=False)
ROOMS = (
    Room(),
    Room(small_type=True),
    Room(small_type=True, close_lines=True),
    _TIGHT,
    replace(_TIGHT, answers=False),
    replace(_BARE, characters=260),
    replace(_BARE, metrics=2, findings=2, requirements=2, characters=240),
    replace(_BARE, metrics=1, findings=1, requirements=1, characters=80),
    replace(_BARE, metrics=1, findings=1, requirements=1, characters=40),
)


@dataclass(frozen=True)
class PageOne:
    """All that page one shows. The templates see it as `page`, and docs/report.md names its fields."""

    room: Room
    title: str
    byline: str
    scope: str
    tone: str
    """A verdict, or else `open`."""
    decision: str
    verdict: str
    requirements: list[Requirement]
    named_requirements: dict[str, list[Requirement]]
    """Those for whose explanation there is no room, by their verdicts."""
    headlines: list[ScoreRow]
    against: list[Comparator]
    leaders: dict[int, Ranked]
    """Of three models or more: the first few and the one under review, by place. It replaces the chart."""
    chart: Chart | None
    answer_to: dict[Question, Answer]
    actions: list[str]
    findings: list[Finding]
    more_findings: list[Finding]
    left_over: str
    tally: str
    still_open: str

    def __getattr__(self, name: str) -> Answer:
        """Returns an answer by its question's name, as in `page.calibration`."""
        if name.upper() not in Question.__members__:
            raise AttributeError(name)
        return self.answer_to[Question[name.upper()]]

    @property
    def more_requirements(self) -> int:
        """The number of requirements that are only named."""
        return sum(map(len, self.named_requirements.values()))

    def beyond_the_table(self, requirement: Requirement) -> str:
        """Returns the requirement's explanation, unless that would only repeat a row of the table."""
        is_in_table = any(row.info.name == requirement.metric for row in self.headlines)
        if not (requirement.is_plain and is_in_table):
            return requirement.explanation
        is_open = requirement.verdict == "inconclusive"
        return _("Its interval reaches both sides of the bound.") if is_open else ""

    def other_charts(self, charts: Iterable[Chart | None]) -> list[Chart]:
        """Returns the charts that apply, without the one on this page, which no section repeats."""
        return [chart for chart in charts if chart and not (self.chart and chart.name == self.chart.name)]

    def tag(self, finding: Finding) -> str:
        """Returns the label of one of the page's findings, such as "warning 2"."""
        return tag_of(finding, self.findings)

    @property
    def later_answers(self) -> list[Answer]:
        """The answers after that on quality, leaving out those with nothing to say."""
        return [one for question, one in self.answer_to.items() if one and question is not Question.QUALITY]

    @property
    def printed_answers(self) -> list[Answer]:
        """The later answers that add to the findings. A page full of warnings leaves most to the sections."""
        is_busy = sum(finding.severity != "note" for finding in self.findings) >= self.room.findings
        wanted = [one for question, one in self.answer_to.items() if question.value.is_of_the_recipe]
        answers = wanted if is_busy else self.later_answers
        return [answer for answer in answers if answer.sentences and self.room.answers]

    @property
    def answers(self) -> list[Answer]:
        """The answers in their order. That on quality stands even when it has nothing but its table."""
        return [self.quality, *self.later_answers]

    @property
    def sentences(self) -> list[str]:
        """The sentences of all the answers."""
        return [text for answer in self.answers for text in answer.sentences]


def page_one(result: Result, room: Room = ROOMS[0]) -> PageOne:
    """Returns as much of page one as fits in `room`."""
    worst_first = sorted(result.requirements, key=lambda requirement: _WORST_FIRST.index(requirement.verdict))
    unmet = [requirement for requirement in worst_first if requirement.verdict != "pass"]
    requirements = worst_first if len(worst_first) <= room.requirements else unmet[: room.requirements]
    named = groupby(worst_first[len(requirements) :], lambda requirement: requirement.verdict)
    findings = main_findings(result, room.findings)
    more_findings = _findings_left_over(result, findings)
    headlines = main_scores(result, worst_first)[: room.metrics]
    leaders = _leaders(result) if room.chart else {}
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
        named_requirements={verdict: list(alike) for verdict, alike in named},
        headlines=headlines,
        against=comparators(result, headlines),
        leaders=leaders,
        chart=main_chart(result) if room.chart and not leaders else None,
        answer_to=answers_of(result, findings),
        actions=actions_of(result, findings),
        findings=findings,
        more_findings=more_findings,
        left_over=left_over(more_findings),
        still_open=still_open(result),
        tally=checks.conclusion(result),
    )


def main_chart(result: Result) -> Chart | None:
    """Returns the chart of page one: the first that a topic offers for this result."""
    for offer in _MAIN_CHARTS:
        if chart := offer.chart(result):
            if offer.is_of_one_run or offer in _OF_ONE_RUN:
                return replace(chart, caption=sentences(*of_one_run(result, [chart.caption])))
            return chart
    return None


def _leaders(result: Result) -> dict[int, Ranked]:
    """Returns the best few models and the one under review, by their places. Two need no ranking."""
    if len(result.ranking) <= 2:
        return {}
    return {
        place: ranked
        for place, ranked in enumerate(result.ranking, start=1)
        if place <= _MOST_LEADERS or ranked.model == result.reviewed
    }


def _findings_left_over(result: Result, shown: Sequence[Finding]) -> list[Finding]:
    """Returns the findings that have no place on the page, gravest first."""
    return [finding for finding in result.ranked_findings() if all(finding is not other for other in shown)]


def _byline(result: Result) -> str:
    """Returns the line under the title: the model's name, version, period and owner, where they are given."""
    review, details = result.review, []
    if review.title and review.model_name:  # without a title of the user's, the title has the name
        details.append(_("Model: {name}", name=review.model_name))
    if review.model_version:
        details.append(_("Version: {name}", name=review.model_version))
    if review.period:
        details.append(_("Period: {name}", name=review.period))
    if review.owner:
        details.append(_("Owner: {name}", name=review.owner))
    return " · ".join(details)
