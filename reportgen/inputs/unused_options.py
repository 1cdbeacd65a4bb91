"""Options that were given and changed nothing in this audit, which page one then says.

They are not errors: a scheduled run may have no row to leave out this time, and one settings file may serve
several audits. But a reader who sees `--where` or `--holdout` in the command must not believe that it acted.
"""

from collections.abc import Iterator
from os import PathLike

from reportgen.inputs.columns.markers import MARKERS
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.models.input_table import InputTable
from reportgen.inputs.names import number_in
from reportgen.inputs.readers.table import Table
from reportgen.result.provenance import UnusedOption
from reportgen.settings import Settings
from reportgen.tasks import MULTILABEL
from reportgen.wording import _

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".gz")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
_COLUMNAR_SUFFIXES = (".parquet", ".feather")


def unused_options(settings: Settings, dataset: Dataset) -> list[UnusedOption]:
    """Returns each option that the user set and that had no effect, with the reason."""
    unused = [
        UnusedOption(option="where", value=condition, reason=_("every row meets the condition"))
        for condition in dataset.left_out.idle_conditions
    ]
    reasons: dict[str, str] = {}
    for find in (_unused_in_reading, _unused_by_models, _unused_without_recipes, _unused_in_the_report):
        reasons.update(find(settings, dataset))
    return unused + [
        UnusedOption(option=option, reason=reason)
        for option, reason in reasons.items()
        if option in settings.given
    ]


def _unused_in_reading(settings: Settings, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """Yields each option about the files or their rows that would do nothing, with the reason."""
    sources = (settings.data, settings.test, settings.truth_from, settings.reference)
    files = [str(source).lower() for source in sources if isinstance(source, str | PathLike)]
    files += [source.name.lower() for source in sources if isinstance(source, Table)]  # read once, for --each
    if all(file.endswith(_TEXT_SUFFIXES + _COLUMNAR_SUFFIXES) for file in files):
        yield "sheet", _("no table is a workbook")
    if all(file.endswith(_WORKBOOK_SUFFIXES + _COLUMNAR_SUFFIXES) for file in files):
        yield "encoding", _("no table is a text file")
    # With several labels a row it makes cells unknown, and a row of such cells has no truth.
    has_gaps = any("known" in model.parts for model in dataset.rows.predictions.values())
    # A marker among single truths becomes a gap too.
    names_marker = any(number_in(str(label)) in MARKERS for label in settings.drop_truth)
    makes_gaps = names_marker or dataset.target.task is MULTILABEL
    reasons = ("as asked", "no truth") if makes_gaps else ("as asked",)
    if not has_gaps and all(part.reason not in reasons for part in dataset.left_out.dropped):
        yield "drop_truth", _("no row has that truth")
    follow_up = (dataset.test or dataset.rows).follow_up
    if follow_up is not None and not follow_up.is_competing.any():
        yield "competing", _("no row has that truth by the horizon")


def _unused_by_models(settings: Settings, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """Yields each option about the models that would do nothing, with the reason."""
    has_estimators = bool(dataset.fitted or dataset.recipes)
    if not has_estimators:
        yield "trust", _("no model was read from a file")
        yield "allow_pickle", _("no model was read from a file")
    learners = (*dataset.fitted.values(), *dataset.recipes.values())
    if dataset.is_unlabelled:
        for option in ("explain", "monotone") if settings.explain else ("monotone",):
            yield option, _("the outcomes have not arrived")
    elif "explain" in settings.given and settings.explain:
        features = (dataset.test or dataset.rows).features
        if not any(InputTable.of(learner, features) for learner in learners):
            yield "explain", _("no model can be run on a table")
    if not has_estimators and settings.score is None:
        yield "score_type", _("no model gives scores")
        if dataset.target.task.has_positive_class:
            yield "classes", _("no model gives a score for each class")
    if dataset.target.threshold is not None and all(model.threshold is None for model in dataset.models):
        yield "threshold", _("every model gives its own labels")


def _unused_without_recipes(settings: Settings, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """Yields each option about refitting that would do nothing, with the reason."""
    if not dataset.recipes:
        for option in ("refits", "holdout"):
            yield option, _("there is no recipe to refit")
        features = (dataset.test or dataset.rows).features
        is_asked = (settings.explain or settings.monotone) and not dataset.is_unlabelled
        if not is_asked or not any(InputTable.of(learner, features) for learner in dataset.fitted.values()):
            yield "time_budget", _("no model is refitted or run again")
    elif dataset.test is not None:
        yield "holdout", _("the test set is scored instead")


def _unused_in_the_report(settings: Settings, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """Yields each option about the report's sections that would do nothing, with the reason."""
    if settings.history is None and settings.reference is None:
        yield "watch", _("there is no history or reference to compare with")
    if not dataset.target.classes and dataset.target.task is not MULTILABEL:
        yield "class_names", _("the task has no classes")
    if dataset.is_unlabelled:
        for option in ("grade", "mistakes"):
            yield option, _("no row has a truth yet")
    if not dataset.target.task.has_positive_class:
        yield "events", _("the task has no positive class")
