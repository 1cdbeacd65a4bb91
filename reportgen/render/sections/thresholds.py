"""Shows what each threshold would flag, find and cost, and where following the model pays."""

from collections.abc import Iterator, Sequence

from reportgen.render.charts.chart import Axis, Chart, Rule, Shade, extent, guide, line, plot
from reportgen.render.charts.palette import INK, MUTED
from reportgen.render.display import Display, NextSteps, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.chart_wording import between, interval_label, model_label
from reportgen.render.shared.model_colours import colour_of
from reportgen.render.table import Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.base import Curve
from reportgen.result.digits import with_span
from reportgen.result.thresholds import TUNED_THRESHOLD, CutOff, Thresholds
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, sentences

_LEAST_RECALL_CHARTED = 0.08


def conclusion(result: Result) -> str | None:
    """Returns for which thresholds the model is worth following, and which is the cheapest."""
    if result.thresholds is None:
        return None
    return sentences(_worth_following(result, result.thresholds), _cheapest_threshold(result))


def _worth_following(result: Result, record: Thresholds) -> str:
    """Returns for which thresholds the net benefit clearly beats acting on all rows and on none."""
    if record.net_benefit is None:
        return sentences(
            _("The threshold trades cases found against false alarms."),
            _("Net benefit needs probabilities that differ.")
            if result.calibration
            else _("Net benefit needs probabilities, and these are a ranking."),
        )
    if record.useful_range is None:
        return _(
            "At no threshold is the model's net benefit clearly higher than that of acting on all "
            "{cases}, or on none."
        )
    return _(
        "For thresholds from {range}, the model's net benefit is clearly higher than that of acting on all "
        "{cases}, or on none.",
        range=between(record.useful_range),
    )


def _cheapest_threshold(result: Result) -> str | None:
    """Returns the cheapest threshold and what it saves, or None if the user gave no costs."""
    best = result.thresholds.best if result.thresholds else None
    if best is None:
        return None
    cost = with_span(best.cost)
    if best.threshold is None:
        choice = _("At these costs it is cheapest to flag no row, at a cost of {cost} per {case}.", cost=cost)
    elif best.flags_all:
        choice = _(
            "At these costs it is cheapest to flag every row, at a cost of {cost} per {case}.", cost=cost
        )
    else:
        choice = _(
            "The cheapest threshold is about {threshold}, at a cost of {cost} per {case}.",
            threshold=lookup.threshold(result, best.threshold),
            cost=cost,
        )
    if best.saving is None:
        return choice
    if (best.saving.low or 0) > 0:
        return sentences(
            choice, _("That saves {saving} a row on the present decisions.", saving=with_span(best.saving))
        )
    return sentences(choice, _("That is not clearly cheaper than the present decisions."))


def _details_conclusion(result: Result) -> str | None:
    """Returns the opening of the appendix, or None if there is no table of thresholds."""
    has_table = result.thresholds and result.thresholds.table
    return _("This is what each threshold would flag and find.") if has_table else None


def _idle_threshold(result: Result, _shown: Sequence[Finding]) -> Iterator[str]:
    """Yields page one's sentence on a default threshold that misses most of the rarer outcome."""
    if result.has_idle_threshold:
        yield _(
            "Nobody chose a threshold, and at the default of {cut:g} it misses most {cases} with the rarer "
            "outcome.",
            cut=result.threshold,
        )


def _choose_a_threshold(result: Result) -> Iterator[str]:
    """Yields the cheapest threshold, or else the advice to choose one if the default is idle."""
    cheapest = _cheapest_threshold(result)
    if cheapest:
        yield cheapest
    elif result.has_idle_threshold:
        yield _("Choose a threshold from the table of thresholds, or say what each mistake costs (--cost).")


def section_chart(result: Result) -> Chart | None:
    """Returns the chart of the net benefit, or that of the trade-off if the scores are no probabilities."""
    return net_benefit_chart(result) or trade_off_chart(result)


def _more_charts(result: Result) -> list[Chart | None]:
    """Returns the chart of the trade-off, if that of the net benefit took its place in the section."""
    return [trade_off_chart(result)] if net_benefit_chart(result) else []


def trade_off_chart(result: Result) -> Chart | None:
    """Returns the chart of recall, precision and specificity at each threshold."""
    thresholds = result.thresholds
    if thresholds is None:
        return None
    end = _last_that_matters(result, thresholds)
    in_use = _threshold_in_use(result, end)
    specificity = Curve(x=thresholds.specificity.x, y=thresholds.specificity.y)  # without its band
    return Chart(
        "thresholds",
        _("The trade-off"),
        sentences(
            _("A higher threshold raises fewer alarms and finds fewer cases."),
            _("The vertical line is the threshold in use, {in_use:g}.", in_use=result.threshold)
            if in_use
            else None,
        ),
        _("Precision, recall and specificity at each threshold."),
        plot(
            Axis(_("Threshold")),
            Axis(_("Share"), (0, 1)),
            line(_up_to(thresholds.recall, end), label=_("recall"), band_label=interval_label(result)),
            line(_up_to(thresholds.precision, end), INK, "dashed", label=_("precision")),
            line(_up_to(specificity, end), MUTED, "dotted", label=_("specificity")),
            *in_use,
        ),
    )


def net_benefit_chart(result: Result) -> Chart | None:
    """Returns the decision curve (Vickers and Elkin 2006), or None if the scores are no probabilities."""
    thresholds = result.thresholds
    if thresholds is None or thresholds.net_benefit is None:
        return None
    end = _last_that_matters(result, thresholds)
    benefit = _up_to(thresholds.net_benefit, end)
    if not benefit.x:
        return None
    everyone = _up_to(thresholds.treat_all, end) if thresholds.treat_all else None
    rivals = [
        line(_up_to(curve, end), colour_of(result, model), "dashed", label=model_label(result, model))
        for model, curve in thresholds.rivals.items()
    ]
    # The tiny floor gives the axis a height even where no benefit is above zero.
    top = max([*benefit.y, *(benefit.high or ()), *(everyone.y if everyone else ()), 1e-5])
    useful = thresholds.useful_range
    tint = [Shade((useful[0], min(useful[1], end)), _("beats both"))] if useful and useful[0] < end else []
    return Chart(
        "net_benefit",
        _("Net benefit"),
        _(
            "The decision curve: {events} found per {case}, less false positives weighted by the odds of "
            "the threshold. A model is useful where it is above acting on all, and above zero, which is "
            "acting on none."
        ),
        sentences(
            _("Net benefit of the model, of acting on all {cases} and of acting on none."),
            _("The model clearly beats both from {range}.", range=between(useful))
            if useful
            else _("It nowhere clearly beats both."),
        ),
        plot(
            Axis(_("Threshold")),
            Axis(_("Net benefit"), (-0.2 * top, 1.05 * top)),
            line(benefit, label=model_label(result, result.reviewed), band_label=interval_label(result)),
            *rivals,
            *([line(everyone, INK, "dashed", label=_("act on all"))] if everyone else []),
            guide(extent(benefit.x), (0, 0), _("act on none")),
            *tint,
            *_threshold_in_use(result, end),
        ),
    )


def _threshold_in_use(result: Result, end: float) -> list[Rule]:
    """Returns the upright line at the model's threshold, or no mark if it has none up to `end`."""
    if result.threshold is None or result.threshold > end:
        return []
    return [Rule(result.threshold, _("threshold in use"))]


def _up_to(curve: Curve, end: float) -> Curve:
    """Returns the part of the curve, and of its band, whose x is at most `end`."""
    count = sum(x <= end for x in curve.x)
    return Curve(**{name: values[:count] if values else values for name, values in dict(curve).items()})


def _last_that_matters(result: Result, thresholds: Thresholds) -> float:
    """Returns the threshold at which the charts end.

    That is the last one whose recall reaches `_LEAST_RECALL_CHARTED`. The charts go further if need be, to a
    fifth beyond the threshold in use and the cheapest one.
    """
    recall = thresholds.recall
    asked = [result.threshold, thresholds.best.threshold if thresholds.best else None]
    last = max(
        (x for x, y in zip(recall.x, recall.y, strict=True) if y >= _LEAST_RECALL_CHARTED),
        default=recall.x[-1],
    )
    return max([last, *(cut + 0.2 * abs(cut) for cut in asked if cut and cut <= recall.x[-1])])


@table("cut_offs", **columns_of(CutOff), in_use=bool, is_cheapest=bool)
def cut_offs_table(result: Result) -> Iterator[Row]:
    """Yields what each threshold flags and finds. A threshold is given on the scale of the user's scores."""
    record = result.thresholds
    if record:
        sign = -1 if result.provenance.settings.get("score_type") == "reversed" else 1
        for cut_off in record.table:
            yield {
                **row_of(cut_off),
                "threshold": sign * cut_off.threshold,
                "in_use": cut_off.threshold == result.threshold,
                "is_cheapest": record.best is not None and cut_off.threshold == record.best.threshold,
            }


DISPLAY = Display(
    body=Section("thresholds", N_("Thresholds"), conclusion),
    appendix=Section("thresholds_details", N_("Table of thresholds"), _details_conclusion),
    charts=lambda result: [section_chart(result)],
    more_charts=_more_charts,
    tables=[cut_offs_table],
    page_one=PageOneOffer(
        replies=[Reply(Question.QUALITY, _idle_threshold, order=50)],
        findings_under={TUNED_THRESHOLD: Question.QUALITY},
        next_steps=NextSteps(_choose_a_threshold, order=20),
    ),
)
