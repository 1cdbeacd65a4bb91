"""The declaration of all that one topic shows. Each module in `sections/` has one, named `DISPLAY`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.render.charts.chart import Chart
from reportgen.render.questions import Question as Question
from reportgen.render.table import Table
from reportgen.result.audit import Result
from reportgen.result.base import Code
from reportgen.result.verdicts import Finding

LAST = 1000
"""The default `order` of what a topic offers to page one. Lower ones come first; ties follow the topics."""


@dataclass(frozen=True)
class Section:
    """A section of the body or of the appendix."""

    name: str
    """Its anchor in the HTML. Its template is `templates/sections/NAME.html`."""
    title: str
    """Marked with `N_`, since it is translated later."""
    conclusion: Callable[[Result], str | None]
    """Returns the sentences that open the section, or None to leave the section out."""
    is_of_one_fit: bool = True
    """Whether a topic's section in the body is about the held-out fit even where recipes are judged, which
    its opening then says."""
    earns_body: Callable[[Result], bool] = lambda _result: True
    """Whether a section of the body matters to the decision on this result. If not, the appendix takes it."""


@dataclass(frozen=True)
class Reply:
    """A topic's sentences under one question. They repeat no finding, and no figure of the page's table."""

    question: Question
    sentences: Callable[[Result, Sequence[Finding]], Iterable[str | None]]
    """Is given the result and the findings shown under the question. Each None that it yields is skipped."""
    order: int = LAST
    is_of_one_run: bool = False
    """It is about a group's first training run, though the rest of its topic is about them all."""


@dataclass(frozen=True)
class NextSteps:
    """A topic's advice under "What should be done?", which follows that of the findings."""

    sentences: Callable[[Result], Iterable[str | None]]
    order: int = LAST
    replace_advice_of: Collection[Code] = ()
    """The findings whose general advice is left out whenever `sentences` has something to say."""


@dataclass(frozen=True)
class MainChart:
    """A topic's offer for the one chart of page one. The first offer that gives a chart is taken."""

    chart: Callable[[Result], Chart | None]
    order: int = LAST
    is_of_one_run: bool = False
    """As for a `Reply`."""


@dataclass(frozen=True)
class Departure:
    """A way in which predictions can be clearly off, which keeps the headline from finding no fault."""

    check: Code
    """The check that judges whether the departure is large enough to matter."""
    sentence: Callable[[Result], str | None]
    """Returns what the data prove, or None if they prove no departure."""


@dataclass(frozen=True)
class PageOneOffer:
    """What a topic offers to page one."""

    replies: Sequence[Reply] = ()
    findings_under: Mapping[Code, Question] = field(default_factory=dict)
    """The question that each of its findings answers; any other answers `FAILURES`. A warning under `QUALITY`
    bears on the scores themselves, so page one never leaves it out."""
    routine_notes: Collection[Code] = ()
    """The findings that are too common to earn a place on the page while they are only notes."""
    next_steps: NextSteps | None = None
    main_chart: MainChart | None = None
    departure: Departure | None = None


Charts = Callable[[Result], Iterable[Chart | None]]
"""A function that gives a result's charts. A None stands for one that does not apply, and is skipped."""


@dataclass(frozen=True)
class Display:
    """All that a topic shows. Its functions are called for every result, even if it was not measured."""

    body: Section | None = None
    appendix: Section | None = None
    charts: Charts = lambda _result: ()
    """The charts that its templates place. Each chart's name is that of `report.figure` and of the export."""
    more_charts: Charts = lambda _result: ()
    """Its other charts, which the appendix shows under "More charts"."""
    tables: Sequence[Table] = ()
    """The tables of `report.to_frame` and of the export."""
    page_one: PageOneOffer = field(default_factory=PageOneOffer)
