"""Shows which items of a benchmark the systems solve, and what using them together would gain."""

from collections.abc import Iterator

from reportgen.render.display import Display, NextSteps, PageOneOffer, Question, Reply, Section
from reportgen.render.sections.comparison import is_beaten
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.digits import percent
from reportgen.result.items import SolvedApart, Teamwork
from reportgen.wording import N_, _, listed, quoted, sentences

_SMALL_SHARE_OF_VARIANCE = 1 / 3
"""If sampling the answers causes less of the variance than this, the advice is more items, not samples."""


def conclusion(result: Result) -> str | None:
    """Returns how many items are always or never solved, and where the score's noise comes from."""
    if result.items is None:
        return None
    text = sentences(_solved(result), _sources_of_noise(result))
    if not text and result.items.teamwork:
        return _("The systems are marked on the same items.")
    return text or None


def _solved(result: Result) -> str | None:
    """Returns how many items are always and never solved, if there are several systems or samples."""
    record = result.items
    if record is None or record.solved_by_none is None:
        return None
    _fewest_samples, most_samples = record.samples
    is_alone = len(result.models) == 1
    values = {"none": record.solved_by_none, "all": record.solved_by_all, "items": result.rows}
    if is_alone and most_samples == 1:
        return None
    if is_alone:
        return _("Of the {items:,} items, it solves {all:,} in every sample and {none:,} in none.", **values)
    if most_samples > 1:
        return _(
            "Of the {items:,} items, no system ever solves {none:,}, and every system always solves {all:,}.",
            **values,
        )
    return _("Of the {items:,} items, {none:,} are solved by no system and {all:,} by all.", **values)


def _sources_of_noise(result: Result) -> str | None:
    """Returns how the score's variance divides between sampling the answers and the choice of items."""
    if result.items is None or result.items.sampling_share is None:
        return None
    share = result.items.sampling_share
    fewest, most = result.items.samples
    samples = str(most) if fewest == most else _("{low} to {high}", low=fewest, high=most)
    return sentences(
        _(
            "With {samples} samples an item, {share} of the score's variance comes from sampling the "
            "answers, and the rest from the choice of items.",
            samples=samples,
            share=percent(round(share, 2)),
        ),
        _("More items would sharpen it; more samples would do little.")
        if share < _SMALL_SHARE_OF_VARIANCE
        else None,
    )


def teamwork_name(teamwork: Teamwork) -> str:
    """Returns the name of a way of using the systems together."""
    return {
        "vote": _("A majority of {members}", members=listed(map(quoted, teamwork.members))),
        "routing": _("The best system for each {column}", column=quoted(teamwork.column)),
        "hindsight": _("The best system for each item, known only in hindsight"),
    }[teamwork.way]


def _items_to_settle(result: Result) -> Iterator[str]:
    """Yields how many items would settle the closest open comparison, unless the system is already beaten."""
    unsettled = [
        comparison
        for comparison in result.comparisons
        if comparison.metric == result.headline.name and comparison.rows_to_settle
    ]
    if result.items is None or not unsettled or is_beaten(result):
        return
    nearest = min(unsettled, key=lambda comparison: comparison.rows_to_settle or 0)
    yield _(
        "About {items:,} items would settle it against {other}, if the gap is as it seems.",
        items=nearest.rows_to_settle,
        other=quoted(nearest.against),
    )


DISPLAY = Display(
    body=Section("items", N_("Items"), conclusion),
    tables=[
        records_table(
            "teamwork",
            Teamwork,
            lambda result: result.items.teamwork if result.items else [],
            lists=["members"],
        ),
        records_table("solved_apart", SolvedApart, lambda result: result.items.apart if result.items else []),
    ],
    page_one=PageOneOffer(
        replies=[
            Reply(Question.QUALITY, lambda result, _shown: [_sources_of_noise(result)], order=40),
            Reply(Question.FAILURES, lambda result, _shown: [_solved(result)], order=80),
        ],
        next_steps=NextSteps(_items_to_settle, order=40),
    ),
)
