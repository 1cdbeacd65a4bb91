"""The charts of the inputs' importance and of their effects."""

from collections.abc import Iterator

import numpy as np

from reportgen.render.charts.chart import (
    Axis,
    Bars,
    Chart,
    Columns,
    Line,
    Mark,
    Plot,
    Rule,
    Shade,
    Strip,
    extent,
    guide,
    plot,
    rows_axis,
)
from reportgen.render.charts.palette import MUTED
from reportgen.render.sections.importance.wording import importances_of
from reportgen.render.shared.chart_wording import interval_label, model_label
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.importance import Effect, Importance
from reportgen.wording import _, clip_middle, lower_first, quoted, sentences

_MOST_BARS = 10
_LONGEST_NAME = 22


def charts(result: Result) -> Iterator[Chart]:
    """Yields the chart of the first model's importances, and then that of each effect."""
    if chart := _importance_chart(result):
        yield chart
    for place, effect in enumerate(result.effects, start=1):
        yield _effect_chart(result, effect, "effect" if place == 1 else f"effect_{place}")


def _short_name(importance: Importance) -> str:
    """Returns an input's name for an axis, with its copy or the number of its copies."""
    first, *copies = importance.features
    if len(both := " + ".join(importance.features)) <= _LONGEST_NAME:
        return both
    return clip_middle(first, _LONGEST_NAME) + (f" + {len(copies)}" if copies else "")


def _importance_chart(result: Result) -> Chart | None:
    """Returns a bar with its interval for each of the leading inputs."""
    reliance = result.reliance[0] if result.reliance else None
    if reliance is None or reliance.metric is None:
        return None
    measured = [one for one in importances_of(result, reliance.model) if one.value is not None]
    if not (shown := measured[:_MOST_BARS]):
        return None
    colour = colour_of(result, reliance.model)
    colours = tuple(colour if one.matters else MUTED for one in shown)
    bars = Bars((0.0,) * len(shown), tuple(one.value or 0 for one in shown), colours, is_pale=True)
    with_ends = [(place, one.ends) for place, one in enumerate(shown) if one.ends]
    intervals = [
        Line(
            ends,
            (place, place),
            colour=colours[place],
            marker="cap",
            label="" if later else interval_label(result),
        )
        for later, (place, ends) in enumerate(with_ends)
    ]
    x = Axis(_("Loss in {metric} without it", metric=lower_first(reliance.metric.label)))
    return Chart(
        "importance",
        _("Importance of the inputs"),
        sentences(
            _("How much worse the model scores when an input is shuffled among the {cases}."),
            MUTED in colours and _("A grey input is not proven to matter."),
            len(measured) > len(shown)
            and _("These are the first {n} of {all}.", n=len(shown), all=len(measured)),
        ),
        _("Bars of the loss without each input. The largest is that of {input}.", input=shown[0].name),
        plot(x, rows_axis([_short_name(one) for one in shown]), bars, Rule(0), *intervals),
    )


def _effect_chart(result: Result, effect: Effect, name: str) -> Chart:
    """Returns each model's effect along a number, or at each category."""
    feature = quoted(effect.feature)
    if effect.categories:
        drawn, data = _by_category(result, effect), _("The number of {cases} stands beside each value.")
    else:
        drawn, data = _along_a_number(result, effect), _("The strip shows the input's distribution.")
    is_shaded = any(isinstance(mark, Shade) for mark in drawn.marks)
    return Chart(
        name,
        _("Effect of {input}", input=feature),
        sentences(
            _(
                "How {output} moves from its average as this input alone changes.",
                output=_output_in_words(result, effect),
            ),
            data,
            is_shaded and _("Most reversals lie in the shaded range."),
        ),
        _("Accumulated local effect of {input} on the prediction.", input=feature),
        (drawn,),
    )


def _output_in_words(result: Result, effect: Effect) -> str:
    """Returns what the effect is a change in."""
    label = quoted(effect.label or result.data.positive)
    match effect.output:
        case "number":
            return _("the prediction")
        case "probability":
            return _("the predicted probability of {label}", label=label)
        case "score":
            return _("the score for {label}", label=label)
        case "label":
            return _("the share predicted as {label}", label=label)


def _legend_name(result: Result, model: str) -> str:
    """Returns a model's name for the legend, or nothing if it is the only model."""
    return model_label(result, model) if len(result.models) > 1 else ""


def _along_a_number(result: Result, effect: Effect) -> Plot:
    """Returns the curves over a strip of where the rows lie, with any wrong direction shaded."""
    points = tuple(effect.points)
    marks: list[Mark] = [guide(extent(points), (0, 0))]
    for check in result.directions:
        if (check.model, check.feature) == (effect.curves[0].model, effect.feature):
            for place, stretch in enumerate(check.where):
                low = points[0] if stretch.low is None else max(stretch.low, points[0])
                high = points[-1] if stretch.high is None else min(stretch.high, points[-1])
                marks.append(Shade((low, high), "" if place else _("wrong direction")))
    marks += [
        Line(
            points,
            tuple(curve.values),
            colour=colour_of(result, curve.model),
            dashes="dashed" if place else "solid",
            marker="none" if effect.is_binned else "dot",
            label=_legend_name(result, curve.model),
        )
        for place, curve in enumerate(effect.curves)
    ]
    x = Axis(clip_middle(effect.feature, 40), whole=all(point.is_integer() for point in points))
    return Plot(x, Axis(_("Effect")), tuple(marks), _where_rows_lie(effect))


def _where_rows_lie(effect: Effect) -> Strip:
    """Returns the density of the rows over the bins, or their counts at the points."""
    points, counts = np.array(effect.points), np.array(effect.counts, dtype=float)
    if effect.is_binned:
        edges, heights = points, counts / np.diff(points)
    else:
        # Each point has a narrow column, and nothing stands between two of them.
        half = np.diff(points).min() / 4
        edges, heights = np.c_[points - half, points + half].ravel(), np.c_[counts, 0 * counts].ravel()[:-1]
    columns = Columns(tuple(edges.tolist()), tuple((heights / heights.max()).tolist()), MUTED)
    return Strip(Axis(_("Rows"), (0, 1.05), ()), (columns,))


def _by_category(result: Result, effect: Effect) -> Plot:
    """Returns a dot for each model at each category, with the category's rows beside its name."""
    pairs = zip(effect.categories, effect.counts, strict=True)
    names = [f"{clip_middle(category, _LONGEST_NAME)} ({count:,})" for category, count in pairs]
    models = len(effect.curves)
    dots = [
        Line(
            tuple(curve.values),
            tuple(row + 0.5 * (place - (models - 1) / 2) / models for row in range(len(names))),
            colour=colour_of(result, curve.model),
            dashes="none",
            marker="cross" if place else "dot",
            label=_legend_name(result, curve.model),
        )
        for place, curve in enumerate(effect.curves)
    ]
    return Plot(Axis(_("Effect")), rows_axis(names, clip_middle(effect.feature, 30)), (Rule(0), *dots))
