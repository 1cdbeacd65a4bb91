"""Shows whether predicted ranges and quantiles hold the share of true values that they promise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.metrics.catalogue import info_in
from reportgen.render.display import Departure, Display, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.bars import Scale, whole_scale
from reportgen.render.table import Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent, percent_span
from reportgen.result.ranges import UNBOUNDED_RANGE, UNDERCOVERING_RANGE, Held, Ranges, holding, range_name
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, capital, sentences

_MOST_PARTS, _MOST_QUANTILES = 40, 12


def conclusion(result: Result) -> str | None:
    """Returns how much the widest range holds, how wide it is, and how often the quantiles cross."""
    record = result.ranges
    if record is None:
        return None
    widest = _widest(record)
    parts = [holding(widest)]
    if widest.width and widest.width.value:
        parts.append(_("On average it is {width} wide.", width=number(widest.width.value)))
    if widest.width and widest.width.is_infinite:
        parts.append(_("Its average width is infinite, because some ranges have no end."))
    if record.crossing.value:
        parts.append(_("In {share} of {cases} the quantiles cross.", share=percent(record.crossing.value)))
    return sentences(*parts)


def _widest(record: Ranges) -> Held:
    """Returns the widest range, which is stored first, or the first quantile if they form no range."""
    return (record.ranges or record.quantiles)[0]


@dataclass(frozen=True)
class CoverageTable:
    """One of the section's tables: of the ranges, of the parts of the widest, or of the quantiles."""

    heading: str
    rows: list[Held]
    has_widths: bool
    scale: Scale


def coverage_tables(result: Result, record: Ranges) -> Iterator[CoverageTable]:
    """Yields the section's tables. Of many quantiles, only evenly spaced ones are listed."""
    step = len(record.quantiles) // _MOST_QUANTILES + 1
    for heading, rows in (
        (_("Range"), record.ranges),
        (_("The widest, in parts"), record.parts[:_MOST_PARTS]),
        (_("Quantile"), record.quantiles[::step]),
    ):
        if rows:
            scale = whole_scale(rows[0], 1, info_in(result, "coverage"))
            yield CoverageTable(heading, rows, any(held.width for held in rows), scale)


def row_name(held: Held) -> str:
    """Returns the name of a range, a part or a quantile at the start of its row."""
    return capital(range_name(held))


def _proven_shortfall(result: Result) -> str | None:
    """Returns that the widest predicted range clearly holds less than it promises, if it does."""
    if result.ranges is None or not result.ranges.ranges or not result.stands_for_its_rows:
        return None
    coverage = _widest(result.ranges)
    if not coverage.clearly_differs_from(coverage.promised) or (coverage.value or 0) > coverage.promised:
        return None
    return _(
        "Its ranges hold {share} of the true values, which is clearly less than the {promised} promised.",
        share=percent_span(coverage),
        promised=percent(coverage.promised, exact=True),
    )


def _whether_ranges_hold(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields page one's answer, unless a warning that is shown there already gives it."""
    if result.ranges is None or lookup.has_own_warning(result, shown):
        return
    promised, shortfall = _widest(result.ranges).promised, _proven_shortfall(result)
    if not shown and lookup.fired(result, UNDERCOVERING_RANGE):  # the page had no room for the finding
        yield lookup.own_message(result, UNDERCOVERING_RANGE)
    elif shortfall:
        yield sentences(shortfall, lookup.whether_it_matters(result, UNDERCOVERING_RANGE))
    elif lookup.passed(result, UNDERCOVERING_RANGE):
        yield _(
            "Yes. They do not fall short of the {promised:.0%} promised by an amount that matters.",
            promised=promised,
        )
    elif lookup.undecided(result, UNDERCOVERING_RANGE):
        yield _("It is not settled whether they hold the {promised:.0%} promised.", promised=promised)


@table("ranges", kind=str, lower_level=float, upper_level=float, **columns_of(Held))
def ranges_table(result: Result) -> Iterator[Row]:
    """Yields how often the truth lies in each range, in each part of the widest, and below each quantile."""
    record = result.ranges
    if record:
        for kind, shares in (
            ("range", record.ranges),
            ("part", record.parts),
            ("quantile", record.quantiles),
        ):
            for held in shares:
                lower_level = held.levels[0] if len(held.levels) > 1 else None
                yield {
                    "kind": kind,
                    "lower_level": lower_level,
                    "upper_level": held.levels[-1],
                    **row_of(held),
                }


DISPLAY = Display(
    body=Section("ranges", N_("Ranges"), conclusion),
    tables=[ranges_table],
    page_one=PageOneOffer(
        replies=[Reply(Question.CALIBRATION, _whether_ranges_hold)],
        findings_under={UNDERCOVERING_RANGE: Question.CALIBRATION, UNBOUNDED_RANGE: Question.CALIBRATION},
        departure=Departure(UNDERCOVERING_RANGE, _proven_shortfall),
    ),
)
