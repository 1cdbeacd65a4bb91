"""`--reference`: a stored result, or a table that is audited as today's is."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.history.earlier import Earlier
from reportgen.history.stored import read_result
from reportgen.inputs.engines.find import lazy_table
from reportgen.inputs.names import name_key
from reportgen.inputs.options import FormatOptions
from reportgen.inputs.readers.sources import read_table
from reportgen.inputs.readers.table import Wanted
from reportgen.inputs.shapes.nested import with_fields
from reportgen.inputs.shapes.where import Condition, select
from reportgen.output.places import same_file, user_path
from reportgen.result.audit import Result
from reportgen.settings import Settings

_NOT_FOR_A_REFERENCE = (
    "by",
    "grade",
    "search",
    "protected",
    "favourable",
    "fold",
    "require",
    "history",
    "period",
    "query",
    "database_env",
    "logo",
    "monotone",
)
_OF_REFITS = ("sweep", "train_size", "vary_model_seed")
_MOSTLY_TRAINING = 0.5
"""A reference is the training set if this share of its rows, beyond coincidence, equal training rows."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The --reference of one audit, read so that it can be compared with today's table.

    Either table may lack what the other shows, such as a truth or a plain task. So the reference is first
    read alone, which lets today's table take its task. If that fails, or gives another task than today's, it
    is read again with today's.
    """

    settings: Settings
    audit_table: Callable[[Settings, Result | None], Result]
    """Audits a table. If the table has no truth, it takes the task and the classes from the result."""

    @property
    def alone(self) -> Result | None:
        """The reference as read without today's result; None if there is none, or it cannot be read so."""
        return None if isinstance(self._first_reading, InputError) else self._first_reading

    @contextmanager
    def problem_added(self) -> Iterator[None]:
        """If today's table fails too, says why the reference could not help it, as with a missing truth."""
        try:
            yield
        except InputError as error:
            reading = self._first_reading
            if isinstance(reading, InputError) and str(reading) != str(error):
                error.args = (f"{error.template}\n{_unusable(reading)}",)
            raise

    def added_to(self, earlier: Earlier, today: Result) -> Earlier:
        """Returns the earlier runs with the reference as their fixed point, if there is one."""
        reference = self._like(today)
        if reference is None:
            return earlier
        return replace(earlier, reference=reference, reference_is_training=self._is_training(reference))

    def _like(self, today: Result) -> Result | None:
        """Returns the reference with today's task and positive class, wherever its rows allow these."""
        alone = self.alone
        if self.settings.reference is None or self._stored or (alone and not alone.differences_from(today)):
            return alone
        as_today = {"task": today.task, "positive": today.data.positive or self.settings.positive}
        try:
            return self._measured(self._table_settings.model_copy(update=as_today), today)
        except InputError as error:
            if alone:
                return alone  # the report says how the two differ
            raise InputError(_unusable(error)) from error

    def _is_training(self, reference: Result) -> bool:
        """Returns whether the model is known to have been trained on the reference's rows."""
        data, given = self.settings.data, self.settings.reference
        if self.settings.test is None and self.settings.estimator is None:
            return False
        files = [user_path(table) for table in (data, given) if isinstance(table, str | os.PathLike)]
        if data is given or (len(files) == 2 and same_file(*files)):
            return True
        shared = reference.leakage and reference.leakage.shared_rows
        copied = (shared.identical.value or 0) - (shared.by_chance.value or 0) if shared else 0
        return copied >= _MOSTLY_TRAINING

    @cached_property
    def _stored(self) -> Result | None:
        """The reference if it is a result already, and None if it is a table."""
        # A `Report` holds its result in this attribute.
        given = getattr(self.settings.reference, "result", self.settings.reference)
        if isinstance(given, str | os.PathLike) and _is_a_result(user_path(given)):
            return read_result(user_path(given))
        return given if isinstance(given, Result) else None

    @cached_property
    def _first_reading(self) -> Result | InputError | None:
        """The reference as read on its own, or the error that this gave; None without a reference."""
        if self.settings.reference is None or self._stored:
            return self._stored
        try:
            return self._measured(self._table_settings, None)
        except InputError as error:
            return error

    @cached_property
    def _table_settings(self) -> Settings:
        """Today's settings turned to the reference's table, less the options that it does not need."""
        settings = self.settings
        plain = {name: Settings.model_fields[name].default for name in (*_NOT_FOR_A_REFERENCE, *_OF_REFITS)}
        plain["explain"] = 0
        if settings.watch:  # a watched column may break within one slice
            del plain["by"]
        if settings.estimator is not None:
            # A recipe learns from DATA, and the reference is a test set for it.
            return settings.model_copy(update=plain | {"test": settings.reference, "refits": 2})
        return settings.model_copy(update=plain | {"data": settings.reference, "test": None})

    def _measured(self, settings: Settings, today: Result | None) -> Result:
        """Returns the table's figures: with its own truth, else with that of its ids, else without any.

        It is never paired with --truth-from by position, since nothing shows that those are its cases.
        """
        if settings.by:  # the reference need not have today's slices
            with suppress(InputError):
                return self._with_some_truth(settings, today)
        return self._with_some_truth(settings.model_copy(update={"by": ()}), today)

    def _with_some_truth(self, settings: Settings, today: Result | None) -> Result:
        """Returns the figures from the first way of finding the table's truth that works."""
        without_truth_from = settings.model_copy(update={"truth_from": None})
        if settings.truth_from is not None and settings.id is not None:
            for attempt in (without_truth_from, settings):
                with suppress(InputError):
                    return self.audit_table(_with_conditions_that_apply(attempt), None)
        return self.audit_table(_with_conditions_that_apply(without_truth_from), today)


def _with_conditions_that_apply(settings: Settings) -> Settings:
    """Returns the settings without each --where that would leave no row of the reference.

    `region=north` applies to both tables, while `month=2027-03` only picks today's rows.
    """
    reference = settings.data if settings.estimator is None else settings.test
    # Standard input can be read only once.
    is_piped = any(isinstance(source, str) and source == "-" for source in (reference, settings.data))
    if not settings.where or is_piped or isinstance(reference, tuple):
        return settings
    conditions = {text: Condition.of(text) for text in settings.where}
    names = {name_key(condition.column) for condition in conditions.values()}
    # A name such as meta.region may be a field inside the column meta, so that column is read too.
    wanted = Wanted(frozenset(names | {name.partition(".")[0] for name in names}))
    sources = [source for source in (settings.truth_from, reference) if source is not None]
    applied, formats = set[str](), FormatOptions.of(settings)
    for source in sources:
        if lazy := lazy_table(source, wanted, formats):
            from reportgen.inputs.engines.conditions import leaving_rows

            leave_rows = leaving_rows(lazy, list(conditions))
            applied = {text for text in conditions if leave_rows.get(text, text in applied)}
            continue
        table = with_fields(read_table(source, wanted, formats), wanted.names)
        kept = np.ones(table.rows, dtype=bool)
        for text, condition in conditions.items():
            if not table.matches(condition.column):
                continue
            narrower = kept & condition.holds(table)
            if narrower.any():
                kept = narrower
                applied.add(text)
            else:
                applied.discard(text)
    narrowed = settings.model_copy(update={"where": tuple(text for text in conditions if text in applied)})
    others = [condition for text, condition in conditions.items() if text not in applied]
    if settings.estimator is None or not others:
        return narrowed
    # The recipe must still learn from the rows that all the conditions choose.
    if lazy := lazy_table(settings.data, wanted, formats):
        from reportgen.inputs.engines.conditions import choose

        texts = [text for text in conditions if text not in applied]
        return narrowed.model_copy(update={"data": choose(lazy, texts, (), ()).table})
    training = with_fields(read_table(settings.data, Wanted(everything=True), formats), wanted.names)
    chosen = np.flatnonzero(select(training, others).kept)
    return narrowed.model_copy(update={"data": training.chosen(chosen)})


def _unusable(error: InputError) -> str:
    """Returns the message for an error in reading the reference."""
    return f"The {flag('reference')} cannot be used. {error.template}"


def _is_a_result(path: Path) -> bool:
    """Returns whether the file is a stored result, and not a table in JSON."""
    with suppress(OSError), path.open("rb") as file:
        return path.suffix.lower() == ".json" and b'"schema_version"' in file.read(4096)
    return False
