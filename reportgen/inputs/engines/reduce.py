"""From a table on an engine to one in memory: its chosen rows as they are, as counts, or as a sample."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs import limits
from reportgen.inputs.column import is_nested
from reportgen.inputs.columns.given import names_in
from reportgen.inputs.columns.protected import names_to_read
from reportgen.inputs.engines.conditions import choose
from reportgen.inputs.engines.counting import ROWS, Rounding, count, keys_with_room
from reportgen.inputs.engines.extremes import Amounts, Shares, shares_in
from reportgen.inputs.engines.find import Request
from reportgen.inputs.engines.lazy_table import LazyTable
from reportgen.inputs.engines.native import column_at
from reportgen.inputs.engines.sampling import draw, has_small_clusters, needs_weights
from reportgen.inputs.engines.suspects import Misses
from reportgen.inputs.names import name_key
from reportgen.inputs.readers.extra_rows import without_extra_rows, without_totals
from reportgen.inputs.readers.sources import checked
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import id_names_to_read
from reportgen.inputs.shapes.where import Condition, prediction_names
from reportgen.inputs.wanted import wanted_columns
from reportgen.metrics.catalogue import METRICS, SCIKIT_LEARNS
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.data import Reduction

PILOT_ROWS = 200_000
_OF_ROWS = ("by", "protected", "search", "watch", "grade", "weight", "cluster", "time", "fold")


def reduced(whole: LazyTable, request: Request) -> Table:
    """Returns the rows that the audit is to read. A small table is fetched as it is."""
    options, formats = request.columns, request.formats
    places = whole.places_to_read(request.wanted)
    where = options.where if request.applies_where and not whole.is_small else ()
    predictions, truths = prediction_names(options), set(names_in(options.truth))
    chosen = choose(whole, where, predictions, truths)
    source = chosen.table

    table, needs_every_row = None, request.needs_every_row
    if source.rows > source.most_read_whole and not needs_every_row:
        table = _counted(source, places, request) or _sampled(source, places, request)
        needs_every_row = (
            "A few extreme rows carry much of the score. A sample keeps them only with weights, which a "
            "recipe or a metric of your own cannot take. Do without it, or choose fewer rows with "
            f"{flag('where')}."
        )
    if table is None:
        if source.rows > limits.MAX_ROWS:
            raise InputError(
                f"{source.name} has {source.rows:,} rows to audit, and at most {limits.MAX_ROWS:,} can be "
                f"read one by one. {needs_every_row}"
            )
        fetched = source.fetch(source.frame.select(map(column_at, places)))
        table = source.table_of(fetched, "the chosen rows of" if source.rows < whole.rows else "")
        table = (without_extra_rows if table.is_text else without_totals)(table, request.wanted)
    audited = predictions | truths
    table = replace(
        table,
        acting={Condition.of(text) for text, acts in chosen.met.items() if acts},
        met={Condition.of(text) for text in chosen.met if name_key(Condition.of(text).column) not in audited},
        rows_not_chosen=whole.rows - source.rows,
    )
    return checked(table, request.wanted, formats)


def _places(table: LazyTable, names: Iterable[str]) -> list[int]:
    """Returns the places of the columns that have these names, as `name_key` gives them."""
    keys = set(names)
    return [place for place in table.top.cells if name_key(table.top.column_name(place)) in keys]


def _places_of(table: LazyTable, *options: Any) -> list[int]:
    return _places(table, names_in(options))


def _counted(source: LazyTable, places: Sequence[int], request: Request) -> Table | None:
    """Returns the table of counts, or None if the audit needs the rows or they make too many groups."""
    options = request.columns
    if not request.may_count or request.wanted.everything or options.id or options.model_column:
        return None
    named = _places(
        source, wanted_columns(replace(options, where=()), None, (), has_decimal_comma=False).names
    )
    has_field = any(source.place_of(Condition.of(text).column) is None for text in options.where)
    if not named or has_field or any(_holds_records(source, place) for place in named):
        return None

    pilot = source.fetch(source.frame.select(map(column_at, places)).head(PILOT_ROWS))
    first, truths = source.table_of(pilot), _places_of(source, options.truth)
    score = _rounding(source, first, request)
    others = [place for place in places if place not in named and not _holds_records(source, place)]
    keys = [place for place in named if score is None or place != score.place]
    # The audit looks for repeats and sites in the other columns, so the counts keep those that they can.
    keys += keys_with_room(source, pilot, keys, others, score)
    keys += _suspects(source, first, [place for place in others if place not in keys], request)
    counts = count(source, pilot, keys, truths, score)
    if counts is None:
        return None
    table = source.table_of(counts.lines, "the counts of")
    table, name = _with_factor(table, options.count, "rows counted", counts.lines[ROWS])
    reduction = Reduction(
        method="counts",
        engine=source.engine,
        source=source.name,
        rows=source.rows,
        is_rounded=counts.is_rounded,
        column=name,
    )
    return replace(table, reduction=reduction)


def _suspects(source: LazyTable, pilot: Table, places: Sequence[int], request: Request) -> list[int]:
    """Returns those of the columns whose rows seem to err together. A verdict is worth a longer look."""
    options = request.columns
    outcomes = _places_of(source, options.truth) or _places(source, prediction_names(options))
    if not outcomes:
        return []
    misses = Misses(source, pilot, outcomes[0], _places_of(source, options.score, options.pred, options.by))
    is_open = bool(request.engine.require) and options.cluster is None
    return [
        place
        for place in places
        if misses.go_together_in_pilot(place) or (is_open and misses.go_together_in_all_rows(place))
    ]


def _holds_records(source: LazyTable, place: int) -> bool:
    return source.type_at(place).is_nested() or is_nested(source.top.cells[place])


def _rounding(source: LazyTable, first: Table, request: Request) -> Rounding | None:
    """Returns the column of scores if there is just one, and its digits matter to nothing else."""
    options, threshold = request.columns, request.engine.threshold
    scores = _places_of(source, options.score)
    if len(scores) != 1 or scores[0] in _places_of(source, *(getattr(options, role) for role in _OF_ROWS)):
        return None
    kind, column = source.type_at(scores[0]), first.column_at(scores[0])
    if not (kind.is_numeric() or kind == nw.String) or column.parsed.two_ways is not None:
        return None
    has_signs = kind == nw.String and bool(column.text.str.endswith("%").any())
    if has_signs or column.parsed.is_bad.mean() > 0.5:
        return None
    certain = 100.0 if request.engine.score_type == "percent" else 1.0
    cuts = [0.0 if request.engine.score_type == "logit" else certain / 2]
    if threshold is not None:
        cuts = [threshold * certain if threshold <= 1 else threshold]
        if request.engine.score_type == "logit" and 0 < threshold < 1:  # it is a probability
            cuts = [float(np.log(threshold / (1 - threshold)))]
    return Rounding(scores[0], cuts, certain)


def _sampled(source: LazyTable, places: Sequence[int], request: Request) -> Table | None:
    """Returns a sample of the rows: of whole clusters or cases, if there are such and they are small.

    Returns None if the sample would need weights that the audit cannot take.
    """
    options = request.columns
    if options.count is not None:
        raise InputError(
            f"{source.name} has {source.rows:,} lines of counts, which do not group into a short table and "
            f"cannot be sampled. Round its numbers, or choose fewer lines with {flag('where')}."
        )
    ids, cluster = (
        _places(source, names_in(id_names_to_read(options.id))),
        _places_of(source, options.cluster),
    )
    if options.model_column is not None and not ids:
        raise InputError(
            f"{source.name} must be sampled, and each case's rows must stay together. Name the column that "
            f"identifies a case with {flag('id')}."
        )
    is_of_clusters = bool(cluster) and has_small_clusters(source, cluster)
    slices = _places_of(source, options.by, names_to_read(options.protected))
    slices = [place for place in slices if _may_hold_groups(source, place)]
    groups = sorted({*slices, *_places_of(source, options.truth, options.grade)})
    # The user's weights are changed where they stand, which must not change a truth or a slice.
    others = (options.truth, options.by, options.search, options.watch, options.features)
    may_weigh = request.may_weigh and set(_places_of(source, options.weight)).isdisjoint(
        _places_of(source, *others)
    )
    groups = [place for place in groups if may_weigh and _may_hold_groups(source, place)]
    shares = _shares(source, request) if request.is_scored else []
    if not may_weigh and needs_weights(shares):
        return None
    units = cluster if is_of_clusters else ids
    sample = draw(source, places, groups, shares if may_weigh else [], units, request.engine.seed)
    table, name = source.table_of(sample.rows, "the sample of"), None
    if sample.weights is not None:
        table, name = _with_factor(table, options.weight, "sampling weight", sample.weights)
    reduction = Reduction(
        method="clusters" if is_of_clusters else "rows",
        engine=source.engine,
        source=source.name,
        rows=source.rows,
        drawn=table.rows,
        is_weighted=sample.weights is not None,
        whole_below=min((sample.whole_below.get(place, 0) for place in slices), default=SMALLEST_GROUP),
        column=name,
    )
    return replace(table, reduction=reduction)


def _shares(source: LazyTable, request: Request) -> list[Shares]:
    """Returns the rows' shares of the sums that the audit's scores are made of."""
    options = request.columns
    amounts = Amounts(
        truths=_places_of(source, options.truth),
        predicted=_places_of(source, options.pred, options.quantile),
        others=_places_of(source, options.score, options.item_score, options.measure, options.checked),
        weights=_places_of(source, options.weight, options.exposure),
        are_errors_relative=_asks_for_relative_errors(request),
    )
    return shares_in(source, amounts)


def _asks_for_relative_errors(request: Request) -> bool:
    """Returns whether a metric or a requirement mentions a score that divides by the truth."""
    asked = str([request.columns.metric, request.engine.require]).lower()
    known = METRICS | SCIKIT_LEARNS
    return any(name in asked for name, metric in known.items() if metric.divides_by_truth)


def _may_hold_groups(source: LazyTable, place: int) -> bool:
    """Returns whether a column may hold classes or slices. Listing measurements would fill the engine."""
    if _holds_records(source, place) or source.type_at(place) == nw.Datetime:
        return False
    numbers = source.top.column_at(place).parsed.values
    fractions = numbers[np.isfinite(numbers) & (numbers != numbers.round())]
    return len(np.unique(fractions)) <= len(numbers) / 2


def _with_factor(table: Table, own: Any, name: str, factor: "pd.Series[Any]") -> tuple[Table, str | None]:
    """Returns the table with the user's `own` column times the factor, or else with a new column of it.

    It also returns the name of any new column.
    """
    if own is not None:
        product = pd.Series(table.column(own).numbers()) * factor
        return replace(table, cells=table.cells | {table.position(own): product}), None
    while table.matches(name):
        name = f"({name})"
    return table.with_column(name, factor), name
