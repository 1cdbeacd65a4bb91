"""Shows what became of the rows by the horizon, and the risk over time in groups of predicted risk."""

from collections.abc import Iterator

from reportgen.render.charts.chart import Axis, Chart, line, plot
from reportgen.render.charts.palette import MODEL_COLOURS
from reportgen.render.display import Display, PageOneOffer, Question, Section
from reportgen.render.table import Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.digits import percent_span
from reportgen.result.follow_up import DOUBTFUL_HORIZON, SHORT_FOLLOW_UP, Followed, FollowUpSummary
from reportgen.wording import N_, _, quoted, sentences


def conclusion(result: Result) -> str | None:
    """Returns the risk by the horizon, and how many rows had the event, left early or were still at risk."""
    if result.follow_up is None:
        return None
    overall = result.follow_up.overall
    return sentences(
        _(
            "By the horizon, {horizon:g} in {column}, the risk is {risk}.",
            horizon=result.data.horizon,
            column=quoted(result.follow_up.column),
            risk=percent_span(overall.observed),
        ),
        _(
            "Of the {n:,} {cases}, {seen:,} had the event by then, {at_risk:,} were still at risk, and "
            "{censored:,} were censored: their follow-up ended earlier.",
            n=overall.n,
            seen=overall.events,
            at_risk=overall.at_risk,
            censored=overall.censored,
        ),
        _("The other {n:,} had a competing event, which rules it out.", n=overall.competing)
        if overall.competing
        else None,
    )


def on_page_one(result: Result) -> str | None:
    """Returns the sentence that says which outcome page one is about."""
    if result.follow_up is None:
        return None
    words = {"horizon": result.data.horizon, "column": quoted(result.follow_up.column)}
    if not result.data.censored:
        return _("Outcomes count until {column} reaches {horizon:g}.", **words)
    return _("Outcomes count until {column} reaches {horizon:g}, and censoring is allowed for.", **words)


def has_skipped_analyses(result: Result) -> bool:
    """Returns whether rows are censored in an audit of several models or fits."""
    has_several = (
        len(result.models) > 1 or result.models[0].kind == "model" or result.run_groups or result.folds
    )
    return bool(result.data.censored and has_several)


def groups(record: FollowUpSummary) -> list[tuple[str, Followed]]:
    """Returns each group by risk with its name, the lowest first."""
    count = len(record.by_risk)
    inner = [_("Middle")] if count == 3 else [_("Lower middle"), _("Upper middle")][: max(count - 2, 0)]
    return list(zip([_("Lowest"), *inner, _("Highest")][:count], record.by_risk, strict=True))


def charts(result: Result) -> Iterator[Chart]:
    """Yields the Kaplan-Meier curves, drawn as the risk so far."""
    record = result.follow_up
    if record is None:
        return
    shown = groups(record) or [("", record.overall)]
    lines = [line(part.curve, MODEL_COLOURS[place], label=name) for place, (name, part) in enumerate(shown)]
    yield Chart(
        name="follow_up",
        title=_("Risk over time, by predicted risk") if record.by_risk else _("Risk over time"),
        caption=_("Aalen-Johansen curves, which allow for competing events.")
        if record.overall.competing
        else _("Kaplan-Meier curves, drawn as cumulative incidence."),
        alt=_("The share of {cases} that has had the event, at each time up to the horizon."),
        plots=plot(
            Axis(record.column, (0, result.data.horizon or 1)),
            Axis(_("Risk so far"), in_percent=True),
            *reversed(lines),
        ),
    )


@table("follow_up", group=str, **columns_of(Followed))
def _follow_up(result: Result) -> Iterator[Row]:
    """Yields a row for each group by risk, and one for all the rows."""
    if result.follow_up:
        for name, part in [*groups(result.follow_up), (_("All"), result.follow_up.overall)]:
            yield {"group": name, **row_of(part)}


DISPLAY = Display(
    body=Section("follow_up", N_("Follow-up"), conclusion),
    charts=charts,
    tables=[_follow_up],
    page_one=PageOneOffer(
        findings_under={SHORT_FOLLOW_UP: Question.QUALITY, DOUBTFUL_HORIZON: Question.QUALITY}
    ),
)
