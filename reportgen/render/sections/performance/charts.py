"""The charts of how well the scores rank the events above the other cases."""

from dataclasses import replace

from reportgen.metrics.ranking import AVERAGE_PRECISION, ROC_AUC
from reportgen.render.charts.chart import Axis, Chart, guide, line, plot
from reportgen.render.shared.chart_wording import interval_label, model_label
from reportgen.render.shared.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.wording import _, sentences

_UNIT = (0.0, 1.0)


def roc_chart(result: Result) -> Chart | None:
    """Returns the ROC curves of the model and its rivals, or None if it gives no scores."""
    record = result.classification
    if record is None or record.roc is None:
        return None
    reviewed_auc = result.fit_estimate(ROC_AUC.name) or record.auc

    def label(model: str, area: float | None) -> str:
        """Returns the legend's name for a model, with its AUC to the decimals of the reviewed model's."""
        estimate = result.fit_estimate(ROC_AUC.name, model)
        area = estimate.value if estimate else area
        if area is None or reviewed_auc is None:
            return model_label(result, model)
        value = number(area, decimals_for(reviewed_auc))
        return _("{model}, AUC {value}", model=model_label(result, model), value=value)

    own = label(result.reviewed, reviewed_auc.value if reviewed_auc else None)
    rivals = [
        line(curve, colour_of(result, name), "dashed", label=label(name, record.rival_aucs.get(name)))
        for name, curve in record.rival_rocs.items()
    ]
    return Chart(
        "roc",
        _("ROC curve"),
        sentences(
            _("Top left is best."),
            _("The solid line is the model under review.") if rivals else "",
            _area(reviewed_auc),
            _("The band is pointwise."),
        ),
        _("{Events} found against other cases flagged, as the threshold falls, beside guessing."),
        plot(
            Axis(_("False positive rate"), _UNIT),
            Axis(_("True positive rate"), _UNIT),
            line(record.roc, label=own, band_label=interval_label(result)),
            *rivals,
            guide(_UNIT, _UNIT, _("guessing")),
        ),
    )


def main_chart(result: Result) -> Chart | None:
    """Returns the ROC curve for page one, whose table has already given the area under it."""
    chart = roc_chart(result)
    return chart and replace(chart, caption=_("Top left is best."))


def precision_recall_chart(result: Result) -> Chart | None:
    """Returns the model's precision against its recall, or None if it gives no scores."""
    curve = result.classification.precision_recall if result.classification else None
    if curve is None:
        return None
    chance = result.data.prevalence.value if result.data.prevalence else None
    area = _area(result.fit_estimate(AVERAGE_PRECISION.name))
    return Chart(
        "precision_recall",
        _("Precision and recall"),
        sentences(_("Top right is best."), area, _("The band is pointwise.")),
        _("Share of alarms that are true against share of {events} found, as the threshold falls."),
        plot(
            Axis(_("Recall (share of {events} found)"), _UNIT),
            Axis(_("Precision (true share of alarms)"), _UNIT),
            line(curve, label=model_label(result, result.reviewed), band_label=interval_label(result)),
            *([] if chance is None else [guide(_UNIT, (chance, chance), _("guessing"))]),
        ),
    )


def _area(estimate: Interval | None) -> str:
    """Returns the sentence on the area under a curve, or an empty text if that was not estimated."""
    return _("The area under it is {estimate}.", estimate=with_span(estimate)) if estimate else ""
