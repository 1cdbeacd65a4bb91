"""The chart of which members of an ensemble fail together, and of what that costs their vote."""

from dataclasses import replace
from itertools import pairwise

from reportgen.render.charts.chart import Axis, Bars, Cells, Chart, Line, Plot, line, named_ticks, rows_axis
from reportgen.render.charts.palette import INK, MUTED, Colour
from reportgen.render.sections.error_overlap.ensembles import leading
from reportgen.render.shared.chart_wording import name_for
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent
from reportgen.result.error_overlap import CombinedLoss, ErrorOverlap, OverlapMatrix
from reportgen.tasks import task_of
from reportgen.wording import N_, _, clip_middle, quoted, sentences

_SHADE_STEPS = (0.2, 0.4, 0.6, 0.8)
_OFFSETTING = -0.2
"""Under this correlation, two members' errors offset each other."""
_MOST_WRITTEN_IN_CELLS, _MOST_ROW_NAMES = 8, 10
_LETTERS_ACROSS = 36
"""The room under the heat map for the names of its columns."""
_VISIBLE_GAP = 0.02
"""The ensemble is off the line if it misses its end by more than this share of the average member's loss."""
_LOSS_AXES = {
    "squared": N_("Mean squared error"),
    "zero_one": N_("Error rate"),
    "brier": N_("Brier score"),
    "ranking": N_("Misranked pairs (1 − ROC AUC)"),
}


def overlap_chart(result: Result, overlap: ErrorOverlap) -> Chart | None:
    """Returns the chart of one set of members, or None if there is nothing to draw."""
    colour = colour_of(result, overlap.model or result.reviewed)
    judged = overlap.losses(is_number=task_of(result).predicts_numbers)[0]
    matrix = overlap.score_matrix or overlap.matrix
    pairs = _pairs_plot(matrix, colour) if matrix and len(overlap.members) > 2 else None
    if pairs and overlap.score_matrix:
        pairs = replace(pairs, title=_("Correlation of scores, within a class"))
    vote = _vote_plot(result, overlap, judged)
    together = None if vote else _together_plot(overlap, colour)
    plots = tuple(filter(None, (pairs, vote, together)))
    if not plots:
        return None
    if_independent = judged.independent_by_size
    shown = len(matrix.labels) if matrix else 0
    return Chart(
        "error_overlap" if overlap == leading(result) else name_for("error_overlap", result, overlap.model),
        _("Shared errors of the members of {model}", model=quoted(overlap.model))
        if overlap.model
        else _("Shared errors of the models"),
        sentences(
            _("The darker a cell, the more that pair's errors coincide.") if pairs else None,
            _("Grey pairs offset each other's errors.") if pairs and _has_grey_cells(pairs) else None,
            _("{shown} of the {count:,} members are shown.", shown=shown, count=len(overlap.members))
            if pairs and shown < len(overlap.members)
            else None,
            _on_the_lines(overlap, judged) if vote else None,
            _(
                "The nearer the middle bar comes to the top one, the more they fail on the same {cases}, and "
                "the less it helps to combine them."
            )
            if together
            else None,
        ),
        _(
            "The error goes from {member} to {ensemble} as members are added; independent members would "
            "reach {independent_vote_error}.",
            member=number(judged.member),
            ensemble=number(judged.ensemble),
            independent_vote_error=number(
                if_independent.y[-1] if if_independent else overlap.independent_vote_error
            ),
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
    steps, shades = _shades(min(value for row in rows for value in row if value is not None))
    has_room = size <= _MOST_WRITTEN_IN_CELLS
    notes = tuple(tuple(number(value, 2) for value in row) for row in rows) if has_room else ()
    every = 1 if size <= _MOST_ROW_NAMES else 2
    return Plot(
        Axis(_("Member"), (-0.5, size - 1.5), named_ticks(column_names[:-1])),
        Axis("", (size - 0.5, -0.5), tuple(enumerate(row_names))[::every]),
        (Cells(rows, steps, shades, colour, notes),),
        title=_("Correlation of each pair's errors"),
    )


def _shades(lowest: float) -> tuple[tuple[float, ...], tuple[str, ...]]:
    """Returns the steps between the heat map's shades, and their names. Offsetting errors get their own."""
    positive = (*(f"{low}–{high}" for low, high in pairwise(_SHADE_STEPS)), f"≥ {_SHADE_STEPS[-1]}")
    if lowest >= _OFFSETTING:
        return _SHADE_STEPS, (f"< {_SHADE_STEPS[0]}", *positive)
    return (_OFFSETTING, *_SHADE_STEPS), (f"< {number(_OFFSETTING, 1)}", f"±{_SHADE_STEPS[0]}", *positive)


def _has_grey_cells(pairs: Plot) -> bool:
    """Returns whether the heat map shows a pair whose errors offset each other."""
    return any(isinstance(mark, Cells) and _OFFSETTING in mark.steps for mark in pairs.marks)


def _as_written(correlation: float | None) -> float | None:
    """Returns the correlation rounded, so that two cells which show one number have one shade."""
    return None if correlation is None else round(correlation, 2)


def _member_names(labels: list[str]) -> tuple[list[str], list[str]]:
    """Returns the names of the heat map's rows, and those of its columns.

    A column is headed by the 7 of 'tree 7' where all the labels end so, or else by its name if the names fit,
    or else by a number.
    """
    names = [clip_middle(label, 16) for label in labels]
    last_words = [label.rsplit(" ", 1)[-1] for label in labels]
    if len(set(last_words)) == len(labels) and all(word.isdigit() and len(word) <= 4 for word in last_words):
        return names, last_words
    letters_needed = (len(names) - 1) * (1 + max(map(len, names)))  # the last member has no column
    if len(set(names)) == len(names) and letters_needed <= _LETTERS_ACROSS:
        return names, names
    numbers = [str(place) for place in range(1, len(labels) + 1)]
    return [f"{place}. {name}" for place, name in zip(numbers, names, strict=True)], numbers


def _lies_off_the_line(overlap: ErrorOverlap, judged: CombinedLoss) -> bool:
    """Returns whether the ensemble's own loss is not where the line of equally weighted members ends."""
    if overlap.ensemble_error is None or judged.by_size is None:
        return False
    if overlap.vote_is_hypothetical:
        return True
    return abs(judged.by_size.y[-1] - judged.ensemble) > _VISIBLE_GAP * judged.member


def _on_the_lines(overlap: ErrorOverlap, judged: CombinedLoss) -> str:
    """Returns the caption's sentences on the plot of the loss by the number of members."""
    if not _lies_off_the_line(overlap, judged):
        return _("The gap between the lines is what shared errors cost.")
    return _(
        "The lines give every member the same weight, and their gap is what shared errors would cost then. "
        "The cross is the model itself."
    )


def _vote_plot(result: Result, overlap: ErrorOverlap, judged: CombinedLoss) -> Plot | None:
    """Returns the plot of the loss by the number of members, or None if they cannot hold a vote."""
    real, if_independent, is_vote = judged.by_size, judged.independent_by_size, judged.loss == "zero_one"
    # Two members that disagree on a label are tied, so it takes three to vote.
    if not task_of(result).is_of_one_value or real is None or len(real.y) < (3 if is_vote else 2):
        return None
    name, ensemble_marks = _("real"), []
    if overlap.vote_is_hypothetical or _lies_off_the_line(overlap, judged):
        name = _("unweighted vote") if is_vote else _("unweighted mean")
    if _lies_off_the_line(overlap, judged):
        place = (float(len(overlap.members)),), (judged.ensemble,)
        ensemble_marks = [
            Line(*place, colour=INK, dashes="none", marker="cross", label=_("the model itself"))
        ]
    lines = [line(real, colour_of(result, overlap.model or result.reviewed), marker="dot", label=name)]
    if if_independent:
        is_bound = is_vote and overlap.independence_is_upper_bound
        label = _("if independent, at most") if is_bound else _("if independent")
        lines.append(line(if_independent, MUTED, "dashed", label=label))
    highest = max(loss for drawn in lines + ensemble_marks for loss in drawn.y)
    in_percent = judged.loss in ("zero_one", "ranking")
    return Plot(
        Axis(_("Members"), whole=True),
        Axis(_(_LOSS_AXES[judged.loss]), (0, 1.05 * highest or 0.01), in_percent=in_percent),
        (*lines, *ensemble_marks),
        title=_("Error by number of members"),
    )


def _together_plot(overlap: ErrorOverlap, colour: Colour) -> Plot | None:
    """Returns bars of how often one member fails and how often two do, beside what chance would give."""
    both = overlap.diversity.get("double_fault")
    if both is None or not overlap.joint_error_ratio:
        return None
    # The ratio is of the joint errors to those of independent members, so dividing by it gives the latter.
    shares = (overlap.member_error, both, both / overlap.joint_error_ratio)
    return Plot(
        Axis(_("Share of {cases} that are wrong"), (0, 1.35 * max(shares)), in_percent=True),
        rows_axis([_("each, on average"), _("both at once"), _("both, if independent")]),
        (Bars((0.0,) * 3, shares, (MUTED, colour, MUTED), notes=tuple(map(percent, shares))),),
        title=_("How often they fail together"),
    )
