"""Which columns to read. This is settled before the header is known, so a wide file costs little."""

from collections.abc import Sequence
from typing import Any

from reportgen.inputs.columns.given import names_in
from reportgen.inputs.columns.protected import names_to_read
from reportgen.inputs.columns.search import means_all
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.models.features import chosen_columns
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.readers.table import Wanted
from reportgen.inputs.shapes.cases import id_names_to_read
from reportgen.inputs.shapes.levels import quantile_items
from reportgen.inputs.shapes.marks import measure_names
from reportgen.inputs.shapes.samples import HARNESS_COLUMNS
from reportgen.inputs.shapes.where import Condition


def wanted_columns(
    options: ColumnOptions, test_truth: Any, learners: Sequence[Loaded], *, has_decimal_comma: bool
) -> Wanted:
    """Returns every name that the options or the fitted models may refer to."""
    features = chosen_columns(options.features, "features", None, learners)
    excluded = chosen_columns(options.exclude, "exclude", None, learners)
    references = [*_references_to_roles(options, test_truth), options.features]
    for columns in (*features.values(), *excluded.values()):
        references += columns

    names = {name for reference in references for name in names_in(reference)}
    names |= {parent for name in names for parent in _parents(name)}
    for learner in learners:
        names |= learner.header_keys

    # A model reads every column unless it knows its own, or `--features` names them for it or for all models
    # (the key None).
    takes_every_column = any(
        learner.fitted_on is None and None not in features and learner.name not in features
        for learner in learners
    )
    # Arrow can parse the predictions as it reads them, but only with a decimal point.
    predictions = () if has_decimal_comma else names_in([options.score, options.pred])
    return Wanted(
        frozenset(names),
        everything=takes_every_column or means_all(options.search) or means_all(options.watch),
        predictions=frozenset(predictions),
    )


def _references_to_roles(options: ColumnOptions, test_truth: Any) -> list[Any]:
    """Returns the options, and the parts of options, that may name a column other than a feature."""
    references = [options.score, options.pred, options.model_column, options.id, options.cluster]
    references += [options.fold, options.by, options.search, options.watch]
    references += names_to_read(options.protected)
    references += id_names_to_read(options.id)
    references += [Condition.of(text).column for text in options.where]
    if not _is_list_of_values(options.exposure):
        references.append(options.exposure)
    if options.item_score is not None or options.measure is not None:
        references += [options.item_score, options.checked, *measure_names(options.measure), *HARNESS_COLUMNS]
    for _model, *level_and_column in quantile_items(options.quantile):
        references += level_and_column
    single_columns = (
        options.truth,
        test_truth,
        options.time,
        options.weight,
        options.follow_up,
        options.grade,
        options.count,
    )
    return references + [option for option in single_columns if not _is_list_of_values(option)]


def _is_list_of_values(option: Any) -> bool:
    """Returns whether this is a list that repeats itself or is very long, as no list of names does."""
    if not isinstance(option, list | tuple):
        return False
    return len(set(map(repr, option[: MAX_CLASSES + 1]))) < len(option)


def _parents(name: str) -> list[str]:
    """Returns `a` and `a.b` for `a.b.c`, which may be a field of the records in either column."""
    return [name[:place] for place, letter in enumerate(name) if letter == "." and place > 0]
