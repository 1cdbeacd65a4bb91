"""The appendix of the charts for which the topics' own sections have no room."""

from reportgen.render.charts.chart import Chart
from reportgen.render.display import Display, Section
from reportgen.render.topics import TOPIC_DISPLAYS
from reportgen.result.audit import Result
from reportgen.wording import N_, _


def charts(result: Result) -> list[Chart]:
    """Returns the `more_charts` of every topic."""
    return [chart for display in TOPIC_DISPLAYS for chart in display.more_charts(result) if chart]


def conclusion(result: Result) -> str | None:
    """Returns the section's opening, or None if there are no such charts."""
    return _("These add detail to the charts above.") if charts(result) else None


DISPLAY = Display(appendix=Section("more_charts", N_("More charts"), conclusion))
