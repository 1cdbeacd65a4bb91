"""The sentences on item scores, on several labels a row, on ranges, and on the previous value."""

from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.digits import number, percent, with_span
from reportgen.result.items import Teamwork
from reportgen.result.phrases import against_last_value, holding
from reportgen.wording import _, listed, n_, quoted, sentences


def items(result: Result) -> str | None:
    if result.items is None:
        return None
    return sentences(solved(result), sources_of_noise(result)) or (
        _("The systems are marked on the same items.") if result.items.teamwork else None
    )


def solved(result: Result) -> str | None:
    record = result.items
    if record is None or record.solved_by_none is None or (len(result.models), record.samples[1]) == (1, 1):
        return None
    told = {"none": record.solved_by_none, "all": record.solved_by_all, "items": result.rows}
    if len(result.models) == 1:
        return _("Of the {items:,} items, it solves {all:,} in every sample and {none:,} in none.", **told)
    if record.samples[1] > 1:
        return _(
            "Of the {items:,} items, no system ever solves {none:,}, and every system always solves {all:,}.",
            **told,
        )
    return _("Of the {items:,} items, {none:,} are solved by no system and {all:,} by all.", **told)


def sources_of_noise(result: Result) -> str | None:
    if result.items is None or (share := result.items.sampling_share) is None:
        return None
    fewest, most = result.items.samples
    samples = str(most) if fewest == most else _("{low} to {high}", low=fewest, high=most)
    return sentences(
        _(
            "With {samples} samples an item, {share} of the score's variance comes from sampling the "
            "answers, and the rest from the choice of items.",
            samples=samples,
            share=percent(round(share, 2)),
        ),
        share < 1 / 3 and _("More items would sharpen it; more samples would do little."),
    )


def way_of(one: Teamwork) -> str:
    return {
        "vote": _("A majority of {members}", members=listed(map(quoted, one.members))),
        "routing": _("The best system for each {column}", column=quoted(one.column)),
        "hindsight": _("The best system for each item, known only in hindsight"),
    }[one.way]


def close_call(result: Result) -> str | None:
    """How many items would settle the nearest contest."""
    open_ = [c for c in result.comparisons if c.metric == result.headline.name and c.rows_to_settle]
    if result.items is None or not open_:
        return None
    nearest = min(open_, key=lambda one: one.rows_to_settle or 0)
    return _(
        "About {items:,} items would settle it against {other}, if the gap is as it seems.",
        items=nearest.rows_to_settle,
        other=quoted(nearest.against),
    )


def labels(result: Result) -> str | None:
    if not result.per_label:
        return None
    measured = [one for one in result.per_label if one.n >= SMALLEST_GROUP and one.f1.value is not None]
    never = sum(one.recall.value == 0 for one in result.per_label)
    unknown = [quoted(one.label) for one in result.per_label if not one.n and one.f1.value is not None]
    if not measured:
        return _("No label has {fewest} {cases}, so little can be said of any one.", fewest=SMALLEST_GROUP)
    worst = measured[0]
    if all(one.f1.value in (1, None) for one in result.per_label):
        return _("It makes no mistake on any label.")
    return sentences(
        _(
            "Among labels with {fewest} {cases} or more it does worst on {label}: it finds {recall} of its "
            "{cases}, for an F1 of {f1}.",
            fewest=SMALLEST_GROUP,
            label=quoted(worst.label),
            recall=percent(worst.recall.value or 0),
            f1=with_span(worst.f1),
        ),
        unknown
        and _(
            "It also gives labels that no truth has, which lower the macro F1: {labels}.",
            labels=listed(unknown, 3),
        ),
        never and n_("{n} label is never found.", "{n} labels are never found.", never),
    )


def ranges(result: Result) -> str | None:
    if (record := result.ranges) is None:
        return None
    main = (record.ranges or record.quantiles)[0]
    width = main.width and main.width.value
    return sentences(
        holding(main),
        width and _("On average it is {width} wide.", width=number(width)),
        main.width
        and main.width.is_infinite
        and _("Its average width is infinite, because some ranges have no end."),
        record.crossing.value
        and _("In {share} of {cases} the quantiles cross.", share=percent(record.crossing.value)),
    )


def last_value(result: Result) -> str | None:
    return against_last_value(result.last_value) if result.last_value else None
