"""Shows how a model that gives several labels a row does on each label."""

from reportgen.render.display import Display, PageOneOffer, Question, Reply, Section
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.digits import percent, with_span
from reportgen.result.labels import LabelScores
from reportgen.wording import N_, _, listed, n_, quoted, sentences


def conclusion(result: Result) -> str | None:
    """Returns the label on which the model does worst, and those that it invents or never finds."""
    if not result.per_label:
        return None
    measured = [
        scores for scores in result.per_label if scores.n >= SMALLEST_GROUP and scores.f1.value is not None
    ]
    if not measured:
        return _("No label has {fewest} {cases}, so little can be said of any one.", fewest=SMALLEST_GROUP)
    if all(scores.f1.value in (1, None) for scores in result.per_label):
        return _("It makes no mistake on any label.")
    worst = measured[0]  # the analysis stores the worst first
    return sentences(_worst_label(worst), _invented_labels(result), _labels_never_found(result))


def _worst_label(worst: LabelScores) -> str:
    """Returns the sentence on the label with the lowest F1."""
    return _(
        "Among labels with {fewest} {cases} or more it does worst on {label}: it finds {recall} of its "
        "{cases}, for an F1 of {f1}.",
        fewest=SMALLEST_GROUP,
        label=quoted(worst.label),
        recall=percent(worst.recall.value or 0),
        f1=with_span(worst.f1),
    )


def _invented_labels(result: Result) -> str | None:
    """Returns which labels the model gives though no row truly has them, if there are any."""
    invented = [scores.label for scores in result.per_label if not scores.n and scores.f1.value is not None]
    if not invented:
        return None
    return _(
        "It also gives labels that no truth has, which lower the macro F1: {labels}.",
        labels=listed(map(quoted, invented), 3),
    )


def _labels_never_found(result: Result) -> str | None:
    """Returns how many labels have a recall of zero, if any has."""
    count = sum(scores.recall.value == 0 for scores in result.per_label)
    return n_("{n} label is never found.", "{n} labels are never found.", count) if count else None


DISPLAY = Display(
    body=Section("labels", N_("Labels"), conclusion),
    tables=[records_table("labels", LabelScores, lambda result: result.per_label)],
    page_one=PageOneOffer(
        replies=[Reply(Question.FAILURES, lambda result, _shown: [conclusion(result)], order=70)]
    ),
)
