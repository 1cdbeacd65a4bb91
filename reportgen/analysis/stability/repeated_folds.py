"""Bias and variance from a repeated cross-validation, in which several fits have predicted each case."""

import numpy as np
import pandas as pd

from reportgen.analysis.refits.bias_variance import decomposition_of, instability
from reportgen.analysis.refits.moments import Moments, losses_for
from reportgen.analysis.refits.savings import saving_by_averaging
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.cross_validation import CrossValidation
from reportgen.analysis.shared.scoring import rows_of_each
from reportgen.inputs.dataset import take_rows
from reportgen.result.stability import RecipeStudy, Stability, StabilityPart
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.wording import _

_FEWEST_REPEATS = 1.5
_MOST_DECOMPOSED = 6


def models_to_decompose(context: Context) -> list[str]:
    """Returns the first few models that predict one label or number; none unless the folds were repeated."""
    validation, models = context.cross_validation, context.rows.predictions
    if validation is None or validation.repeats < _FEWEST_REPEATS or not _has_one_truth_a_case(validation):
        return []
    reviewed_first = dict.fromkeys([context.reviewed, *models])
    names = [name for name in reviewed_first if models[name].pred is not None and not models[name].parts]
    return names[:_MOST_DECOMPOSED]


def _has_one_truth_a_case(validation: CrossValidation) -> bool:
    """Returns whether all rows of a case have the same truth, as true repeats do."""
    truth, case = validation.rows.truth, validation.case_of_row
    first_row = np.unique(case, return_index=True)[1]
    return bool((truth[first_row][case] == truth).all())


def study_repeated_folds(context: Context) -> StabilityPart:
    """Returns the decompositions, and what averaging the repeats' predictions would save."""
    validation, rows = context.cross_validation, context.rows
    assert validation is not None
    case, fits = validation.case_of_row, len(validation.labels)
    # A case's first row counts as the first repeat, its second row as the second, and so on.
    repeat_of_row = np.asarray(pd.Series(case).groupby(case).cumcount(), dtype=np.intp)
    repeats = rows_of_each(repeat_of_row, int(repeat_of_row.max()) + 1)
    first_rows = repeats[0][np.argsort(case[repeats[0]])]
    weight = take_rows(rows.weight, first_rows)
    design = make_design(validation.cases, cluster=take_rows(rows.cluster, first_rows), weight=weight)
    bootstrap = Bootstrap(design, context.plan)
    training_share = 1 - len(rows) / fits / validation.cases

    decompositions, studies = [], []
    for name in models_to_decompose(context):
        moments = Moments(rows.truth[first_rows], rows.predictions[name], weight=weight)
        for members in repeats:
            moments.add(case[members], rows.predictions[name].take(members))
        decompositions += [
            decomposition_of(name, moments, loss, "repeated folds") for loss in losses_for(moments.like)
        ]
        studies.append(
            RecipeStudy(
                model=name,
                requested=fits,
                made=fits,
                scheme=_("These are the fits of your own cross-validation."),
                in_bag_share=training_share,
                in_bag_theory=training_share,
                instability=instability(moments),
                copies_rows=False,
                from_folds=True,
                bagging=saving_by_averaging(moments, bootstrap),
            )
        )
    return StabilityPart(decompositions=decompositions, stability=Stability(recipes=studies))
