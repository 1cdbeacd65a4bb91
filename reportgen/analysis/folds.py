"""How do the scores vary between the folds of the user's own cross-validation?"""

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.cross_validation import CrossValidation
from reportgen.metrics.definition import Definition
from reportgen.result.folds import Folds, FoldScores, FoldsPart
from reportgen.stats.intervals.rounding import shown_without_resamples

IS_ABOUT_TRAINING = True


def applies(context: Context) -> bool:
    """Returns whether the predictions come with their folds."""
    return context.cross_validation is not None


def measure(context: Context) -> FoldsPart:
    """Returns the scores by fold: every metric of the reviewed model, and the headline of the others."""
    validation = context.cross_validation
    assert validation is not None
    labels, scores = [], []
    if validation.rows_of_folds:
        labels = list(validation.labels)
        for name, model in context.rows.predictions.items():
            metrics = context.metrics if name == context.reviewed else context.metrics[:1]
            scores += [_fold_scores(validation, name, metric) for metric in metrics if not metric.lack(model)]
    columns = list(context.dataset.sampling.fold_names)
    return FoldsPart(folds=Folds(columns=columns, labels=labels, repeats=validation.repeats, scores=scores))


def _fold_scores(validation: CrossValidation, model: str, metric: Definition) -> FoldScores:
    """Returns one model's score in each fold, with None where it is undefined."""
    statistic = metric.formula(validation.rows.predictions[model], validation.rows.weight)
    values = [
        shown_without_resamples(score, statistic) for score in validation.scores(model, metric).tolist()
    ]
    return FoldScores(model=model, metric=metric.name, values=values)
