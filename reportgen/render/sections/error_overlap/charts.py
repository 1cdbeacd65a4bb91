"""The chart of which members of an ensemble fail together, and of what that costs their vote."""

from itertools import pairwise

from reportgen.render.charts.chart import Axis, Bars, Cells, Chart, Plot, line, named_ticks, rows_axis
from reportgen.render.charts.palette import MUTED, Colour
from reportgen.render.sections.error_overlap.ensembles import leading
from reportgen.render.shared.chart_wording import name_for
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent
from reportgen.result.error_overlap import ErrorOverlap, OverlapMatrix
from reportgen.tasks import task_of
from reportgen.wording import _, clip_middle, quoted, sentences

_SHADE_STEPS = (0.2, 0.4, 0.6, 0.8)
_MOST_WRITTEN_IN_CELLS, _MOST_ROW_NAMES = 8, 10


def overlap_chart(result: Result, overlap: ErrorOverlap) -> Chart | None:
    """Returns the chart of one set of members, or None if there is nothing to draw."""
    colour = colour_of(result, overlap.model or result.reviewed)
    pairs = _pairs_plot(overlap.matrix, colour) if overlap.matrix and len(overlap.members) > 2 else None
    vote = _vote_plot(result, overlap)
    together = None if vote else _together_plot(overlap, colour)
    plots = tuple(filter(None, (pairs, vote, together)))
    if not plots:
        return None
    shown = len(overlap.matrix.labels) if overlap.matrix else 0
    return Chart(
        "error_overlap" if overlap == leading(result) else name_for("error_overlap", result, overlap.model),
        _("Shared errors of the members of {model}", model=quoted(overlap.model))
        if overlap.model
        else _("Shared errors of the models"),
        sentences(
            _("The darker a cell, the more that pair's errors coincide.") if pairs else None,
            _("{shown} of the {count:,} members are shown.", shown=shown, count=len(overlap.members))
            if pairs and shown < len(overlap.members)
            else None,
            _("The gap between the lines is what shared errors cost.") if vote else None,
            _(
                "The nearer the middle bar comes to the top one, the more they fail on the same {cases}, and "
                "the less it helps to combine them."
            )
            if together
            else None,
        ),
        _(
            "The error goes from {value} to {value2} as members are added; independent members would "
            "reach {independent_vote_error}.",
            value=number(overlap.member_error),
            value2=number(overlap.vote_error),
            independent_vote_error=number(overlap.independent_vote_error),
        ),
        plots,
    )


def _pairs_plot(matrix: OverlapMatrix, colour: Colour) -> Plot | None:
    """Returns the heat map of each pair's correlation. The half above the diagonal would repeat it."""
    size = len(matrix.labels)
    rows = tuple(
        tuple(_as_written(value) if column < row else None for column, value in enumerate(values[:-1]))
        for row, values in enumerate(matrix.values)
    )
    if all(value is None for row in rows for value in row):
        return None
    row_names, column_names = _member_names(matrix.labels)
    shades = (
        f"< {_SHADE_STEPS[0]}",
        *(f"{low}–{high}" for low, high in pairwise(_SHADE_STEPS)),
        f"≥ {_SHADE_STEPS[-1]}",
    )
    has_room = size <= _MOST_WRITTEN_IN_CELLS
    notes = tuple(tuple(number(value, 2) for value in row) for row in rows) if has_room else ()
    every = 1 if size <= _MOST_ROW_NAMES else 2
    return Plot(
        Axis(_("Member"), (-0.5, size - 1.5), named_ticks(column_names[:-1])),
        Axis("", (size - 0.5, -0.5), tuple(enumerate(row_names))[::every]),
        (Cells(rows, _SHADE_STEPS, shades, colour, notes),),
        title=_("Correlation of each pair's errors"),
    )


def _as_written(correlation: float | None) -> float | None:
    """Returns the correlation rounded, so that two cells which show one number have one shade."""
    return None if correlation is None else round(correlation, 2)


def _member_names(labels: list[str]) -> tuple[list[str], list[str]]:
    """Returns names for the rows and for the columns. Where names do not fit, columns are numbered."""
    names = [clip_middle(label, 16) for label in labels]
    last_words = [label.rsplit(" ", 1)[-1] for label in labels]
    if len(set(last_words)) == len(labels) and all(word.isdigit() and len(word) <= 4 for word in last_words):
        return names, last_words
    if len(set(names)) == len(names) and (len(names) - 1) * (1 + max(map(len, names))) <= 36:
        return names, names
    numbers = [str(place) for place in range(1, len(labels) + 1)]
    return [f"{place}. {name}" for place, name in zip(numbers, names, strict=True)], numbers


def _vote_plot(result: Result, overlap: ErrorOverlap) -> Plot | None:
    """Returns the plot of the vote's error by its size, or None if these members cannot hold a vote."""
    task, real, ideal = task_of(result), overlap.error_by_size, overlap.independent_by_size
    # Two members that disagree on a label are tied, so it takes three to vote.
    if not task.is_of_one_value or real is None or len(real.y) < (2 if task.predicts_numbers else 3):
        return None
    ideal_label = _("if independent, at most") if overlap.independence_is_upper_bound else _("if independent")
    colour = colour_of(result, overlap.model or result.reviewed)
    highest = max(real.y + (ideal.y if ideal else []))
    return Plot(
        Axis(_("Members"), whole=True),
        Axis(
            _("Mean squared error") if task.predicts_numbers else _("Error rate of the vote"),
            (0, 1.05 * highest or 0.01),
            in_percent=not task.predicts_numbers,
        ),
        (
            line(real, colour, marker="dot", label=_("real")),
            *([line(ideal, MUTED, "dashed", label=ideal_label)] if ideal else []),
        ),
        title=_("Error by number of members"),
    )


def _together_plot(overlap: ErrorOverlap, colour: Colour) -> Plot | None:
    """Returns bars of how often one member fails and how often two do, beside what chance would give."""
    both = overlap.diversity.get("double_fault")
    if both is None or not overlap.joint_error_ratio:
        return None
    shares = (overlap.member_error, both, both / overlap.joint_error_ratio)
    return Plot(
        Axis(_("Share of {cases}"), (0, 1.35 * max(shares)), in_percent=True),
        rows_axis([_("one is wrong"), _("two are wrong"), _("two, if independent")]),
        (Bars((0.0,) * 3, shares, (MUTED, colour, MUTED), notes=tuple(map(percent, shares))),),
        title=_("How often they fail together"),
    )
