"""How the model does on each class: the confusion matrix, and each class's recall and precision."""

from collections.abc import Iterator, Sequence

from reportgen.render.table import Row, table
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.digits import percent_span
from reportgen.result.performance import ClassScore
from reportgen.result.verdicts import Finding
from reportgen.tasks import task_of
from reportgen.wording import _, quoted

_MOST_CLASSES = 40


def class_scores(result: Result) -> list[ClassScore]:
    """Returns the scores of every class, or none if the task has no classes."""
    return result.classification.per_class if result.classification else []


def listed_classes(result: Result) -> list[ClassScore]:
    """Returns the classes of the section's table: all, or of very many those with the least recall."""
    classes = class_scores(result)
    if len(classes) <= _MOST_CLASSES:
        return classes
    worst_first = sorted(classes, key=lambda scores: (scores.recall.value is None, scores.recall.value))
    return worst_first[:_MOST_CLASSES]


def weakest_class(result: Result, _shown: Sequence[Finding]) -> Iterator[str]:
    """Yields page one's sentence on the class that the model misses most, if there are several."""
    classes = class_scores(result)
    measured = [
        scores for scores in classes if scores.recall.value is not None and scores.n >= SMALLEST_GROUP
    ]
    if not measured or task_of(result).has_positive_class:
        return
    weakest = min(measured, key=lambda scores: scores.recall.value or 0)
    values = {"name": quoted(weakest.label), "share": percent_span(weakest.recall), "fewest": SMALLEST_GROUP}
    if all(scores.recall.value in (1, None) for scores in classes):
        yield _("It misses no {case} of any class.")
    elif weakest.recall.value == 1:
        yield _("It misses no {case} of the classes with {fewest} {cases} or more.", fewest=SMALLEST_GROUP)
    elif len(measured) == len(classes):
        yield _("The class that it misses most is {name}, of which it finds {share}.", **values)
    else:
        yield _(
            "Among classes with {fewest} {cases} or more it misses {name} most, and finds {share} of it.",
            **values,
        )


def classes_never_found(result: Result) -> list[str]:
    """Returns the classes or labels of which the model finds no row, though they have enough for a figure."""
    if result.has_idle_threshold:
        return []  # page one says that nobody chose the threshold, which is no fault of the model
    classes = class_scores(result)
    recalls = [(scores.label, scores.n, scores.recall.value) for scores in classes]
    recalls += [(scores.label, scores.n, scores.recall.value) for scores in result.per_label]
    return list(dict.fromkeys(label for label, n, recall in recalls if n >= SMALLEST_GROUP and recall == 0))


@table("confusion", truth=str, predicted=str, n=int)
def confusion_table(result: Result) -> Iterator[Row]:
    """Yields the number of rows for each pair of a true and a predicted class."""
    matrix = result.classification.confusion if result.classification else None
    if matrix:
        for truth, counts in zip(matrix.labels, matrix.counts, strict=True):
            for predicted, n in zip(matrix.labels, counts, strict=True):
                yield {"truth": truth, "predicted": predicted, "n": n}
