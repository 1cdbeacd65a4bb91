"""`--each`: one table, read once, as a series of periods.

A period's audit is an ordinary one, whose rows a condition of `--where` chooses. So it gives what a command
for that period alone would give.
"""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.dates import is_dates, is_year_last, on_the_clock, read_times
from reportgen.inputs.columns.given import names_in
from reportgen.inputs.engines.find import lazy_table
from reportgen.inputs.fingerprint import canonical
from reportgen.inputs.models.learners import load_learners
from reportgen.inputs.names import name_key, quote
from reportgen.inputs.options import ColumnOptions, EngineOptions, FormatOptions, ModelOptions, SourceOptions
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import id_names_to_read
from reportgen.inputs.shapes.where import Condition, select
from reportgen.inputs.tables import read_tables
from reportgen.inputs.wanted import wanted_columns
from reportgen.result.periods import label_of, order_of
from reportgen.settings import Settings
from reportgen.stats.arrays import Floats, Ints

_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Log:
    """A table of dated rows, and the rows of each of its periods."""

    settings: Settings
    table: Table
    truth_table: Table | None
    times: Floats
    """Each row's time on the clock, in seconds."""
    periods: dict[str, Ints]
    """The positions of each period's rows, by its label and the oldest first."""
    rows_in_line: Ints | None = None
    """It is given if the rows stay on an engine. `table` then has only a line for each of their days."""

    @classmethod
    def of(cls, settings: Settings) -> "Log":
        """Reads the table. With `--period`, that is its only period."""
        assert settings.each
        if not isinstance(settings.time, str) or (settings.data is None and settings.query is None):
            raise InputError(
                f"{flag('each')} needs a table, and the name of its column of dates as {flag('time')}."
            )
        lasting = [text for text in settings.where if not _is_of_one_period(text, settings)]
        if calendar := _calendar_if_large(settings, lasting):
            (table, rows_in_line), truth_table = calendar, None
            kept = np.arange(table.rows)
        else:
            (table, truth_table), rows_in_line = _read(settings), None
            kept = np.flatnonzero(select(table, list(map(Condition.of, lasting))).kept)
        column = table.column(settings.time).take(kept)
        column.require(column.gaps(), "time")
        # A model, or a match with the truths, may rely on the dates as they are written.
        keeps_text = truth_table is not None or settings.model is not None or settings.estimator is not None
        table, times = _with_dates_parsed(table, settings.time, keeps_text=keeps_text)
        if truth_table is not None and truth_table.matches(settings.time):
            truth_table = _with_dates_parsed(truth_table, settings.time, keeps_text=True)[0]

        days, day_of_row = np.unique(times[kept] // _DAY, return_inverse=True)
        labels = np.array([label_of(day.date(), settings.each) for day in pd.to_datetime(days, unit="D")])
        codes, names = pd.factorize(labels)
        period_of_row = codes[day_of_row]
        periods = {str(name): kept[period_of_row == code] for code, name in enumerate(names)}
        return cls(settings, table, truth_table, times, _asked_for(periods, settings), rows_in_line)

    def rows_in(self, period: str) -> int:
        """Returns the number of the period's rows."""
        lines = self.periods[period]
        return len(lines) if self.rows_in_line is None else int(self.rows_in_line[lines].sum())

    def settings_for(self, period: str) -> Settings:
        """Returns the settings of that period's audit, with the tables that were read."""
        where = [text.replace("{period}", period) for text in self.settings.where]
        where.append(f"{self.settings.time}={period}")
        changes: dict[str, object] = {"period": period, "where": tuple(dict.fromkeys(where))}
        if self.rows_in_line is None:
            changes |= {
                "data": self.table,
                "truth_from": self.truth_table,
                "query": None,
                "database_env": None,
            }
        return self.settings.model_copy(update=changes | {"model_version": self._version_in(period)})

    def digest_of(self, period: str) -> str:
        """Returns a hash of the period's cells that the audit may read, in any order of the rows."""
        rows = self.periods[period]
        hashes = np.zeros(len(rows), dtype=np.uint64)
        for _position, cells in sorted(self.table.cells.items()):
            hashes = pd.util.hash_array(hashes + np.asarray(canonical(cells.iloc[rows])))
        return hashlib.sha256(np.sort(hashes).data).hexdigest()

    def _version_in(self, period: str) -> str | None:
        """Returns `--model-version`, or if it names a column, the versions that served in this period."""
        given = self.settings.model_version
        if given is None or not self.table.matches(given):
            return given
        rows = self.periods[period]
        versions = self.table.column(given).take(rows[np.argsort(self.times[rows], kind="stable")])
        return " + ".join(versions.text[~versions.gaps()].unique()) or None


def _calendar_if_large(settings: Settings, where: list[str]) -> tuple[Table, Ints] | None:
    """Returns the days of the data with their numbers of rows, if its rows are to stay on an engine."""
    wanted = wanted_columns(ColumnOptions.of(settings), None, (), has_decimal_comma=False)
    table = lazy_table(settings.data, wanted, FormatOptions.of(settings))
    if table is None or table.is_small:
        return None
    if settings.truth_from is not None:
        raise InputError(
            f"{table.name} is too large for {flag('each')} with {flag('truth_from')}. Join the two tables on "
            "an engine, and give the result."
        )
    from reportgen.inputs.engines.calendar import calendar_of

    return calendar_of(table, where, settings.time, settings.model_version)


def _read(settings: Settings) -> tuple[Table, Table | None]:
    """Returns the data and any table of truths, with the columns of the audit and that of the versions."""
    columns = ColumnOptions.of(settings)
    if settings.model_version:
        columns = replace(columns, where=(*columns.where, f"{settings.model_version}="))
    learners = load_learners(ModelOptions.of(settings))
    tables = read_tables(
        SourceOptions.of(settings),
        columns,
        FormatOptions.of(settings),
        learners,
        EngineOptions.of(settings),
        names_rows=True,
    )
    truths = tables.truth_table
    if truths is not None and name_key(settings.time) not in names_in(id_names_to_read(settings.id)):
        # Its dates may be those of the outcomes, and a period's condition would apply to them too.
        places = truths.matches(settings.time)
        truths = replace(truths, header=["" if i in places else name for i, name in enumerate(truths.header)])
    return tables.parts[0], truths


def _is_of_one_period(condition: str, settings: Settings) -> bool:
    """Returns whether a condition of `--where` is one that each period fills in for itself."""
    return "{period}" in condition or condition == f"{settings.time}={settings.period}"


def _with_dates_parsed(table: Table, name: str, *, keeps_text: bool) -> tuple[Table, Floats]:
    """Returns the table with dates in place of the column's cells, and each row's time on the clock.

    They are then parsed once, and by the whole column: the rows of 3 April do not say whether 03/04 has the
    day first. Cells that `--where` can read in any part stay if they have a zone, or with `keeps_text`.
    """
    column = table.column(name)
    known = np.flatnonzero(~column.gaps())
    cells, times = column.take(known), np.full(table.rows, np.nan)
    times[known], are_dates, notes = read_times(on_the_clock(cells))
    if not are_dates:
        raise InputError(
            f"{flag('each')} needs dates, and {quote(column.name)} holds plain numbers. Name a column of "
            f"dates with {flag('time')}."
        )
    is_plain = is_dates(cells) and not is_year_last(cells)
    if is_plain and (keeps_text or not np.array_equal(read_times(cells)[0], times[known])):
        return table, times
    parsed = table.cells | {table.position(name): pd.Series(pd.to_datetime(times, unit="s"))}
    return replace(table, cells=parsed, notes=(*table.notes, *notes)), times


def _asked_for(periods: dict[str, Ints], settings: Settings) -> dict[str, Ints]:
    """Returns the periods, or the one that `--period` names."""
    if settings.period is None:
        return periods
    asked = {label: rows for label, rows in periods.items() if order_of(label) == order_of(settings.period)}
    if not asked:
        labels = list(periods)
        raise InputError(
            f"No row lies in {flag('period', settings.period)}. The table runs from {labels[0]} to "
            f"{labels[-1]}."
        )
    return asked
