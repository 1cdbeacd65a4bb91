"""Has a watched column become empty, constant, piled on one value, rescaled or renamed?"""

from collections.abc import Sequence

from reportgen.analysis.breaks.baselines import Baseline, baselines_of, key_of
from reportgen.analysis.breaks.signs import (
    BEYOND_A_SEASON,
    NEARLY_ALL,
    Pair,
    had_a_spell_of,
    has_moved,
    share_of,
)
from reportgen.analysis.breaks.summaries import summaries_of
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.versions import columns_of_versions
from reportgen.history.earlier import Earlier
from reportgen.inputs.names import name_key
from reportgen.inputs.shapes.where import Condition
from reportgen.result.audit import Result
from reportgen.result.breaks import BROKEN_INPUT, Break, BreaksPart, ColumnSummary

_MOST_OF_IT = 0.7
"""A slice is the seat of a break if it holds this share of the affected rows."""


def applies(context: Context) -> bool:
    """Returns whether any column is watched. That needs no outcomes."""
    return context.has_predictions and bool(context.settings.watch)


def measure(context: Context) -> BreaksPart:
    """Returns what this run keeps of the watched columns. Breaks need an earlier run: see `compare`."""
    rows = context.outputs.rows
    summaries = summaries_of(rows, context.dataset.sampling.cluster_name) if rows.watched else []
    return BreaksPart(column_summaries=summaries)


def compare(context: Context, now: Result, earlier: Earlier) -> BreaksPart:
    """Returns at most one break for each column."""
    today = _columns(context, now, earlier)
    baselines = baselines_of(today, now, earlier)
    overall = {name: _sign(today[name][0], baselines[name]) for name in today if name in baselines}
    moved = {name for name in overall if has_moved(baselines[name][0].summaries[None], today[name][0])}
    for name, found in overall.items():
        if found and moved - {name} and _may_be_a_season(found, baselines[name]):
            overall[name] = None
    # The slices of a broken column no longer hold the rows that they did.
    unsound = {name for name, found in overall.items() if found}
    last = next((run for run in earlier.latest_first() if not run.has_data_of(now)), None)
    known = {name_key(one.column) for one in last.breaks} if last else set()
    breaks = []
    for name, found in overall.items():
        whole, *parts = today[name]
        parts = [part for part in parts if part.slice and part.slice.column not in unsound]
        found = _located(found, whole, parts, baselines[name])
        if found and not _is_seasonal(found, whole, baselines[name]):
            is_new_model = not any(baseline.is_of_this_model for baseline in baselines[name])
            state = {
                "is_new": name_key(name) not in known,
                "may_be_intended": is_new_model and found.kind in ("rescaled", "renamed"),
                "is_waived": BROKEN_INPUT in context.settings.waive,
            }
            breaks.append(found.model_copy(update=state))
    breaks.sort(key=lambda one: (not one.is_new, one.may_be_population, -one.share))
    return BreaksPart(breaks=breaks, columns_checked=list(overall), column_summaries=now.column_summaries)


def _columns(context: Context, now: Result, earlier: Earlier) -> dict[str, list[ColumnSummary]]:
    """Returns each column's summaries, the overall one first.

    Under `--watch all` a column that has gone counts as empty. One that --where has narrowed is passed over,
    and so is one that only names the model's version.
    """
    columns: dict[str, list[ColumnSummary]] = {}
    for summary in now.column_summaries:
        columns.setdefault(summary.column, []).append(summary)
    rows = context.outputs.rows
    before = (
        next(earlier.for_columns(now, earlier.baseline_for(now)[:1]), None) if earlier.watches_all else None
    )
    present = set(map(name_key, [*rows.watched, *rows.unwatched]))
    for bins in before.profile.watched if before and before.profile else ():
        if name_key(bins.column) not in present:
            columns[bins.column] = [ColumnSummary(column=bins.column, rows=rows.cases, gaps=1)]
    narrowed = {name_key(Condition.of(text).column) for text in context.settings.where}
    passed_over = narrowed | set(map(name_key, columns_of_versions(rows, now) if earlier.watches_all else ()))
    return {name: summaries for name, summaries in columns.items() if name_key(name) not in passed_over}


def _sign(summary: ColumnSummary, baselines: Sequence[Baseline]) -> Break | None:
    """Returns the break that shows against every baseline that has these rows, as the first one shows it."""
    key, signs = key_of(summary.slice), []
    for baseline in (baseline for baseline in baselines if key in baseline.summaries):
        signs.append(Pair.of(baseline.summaries[key], summary, baseline.run, baseline.independence).sign())
        if signs[-1] is None:
            return None
    return signs[0] if signs else None


def _may_be_a_season(found: Break, baselines: Sequence[Baseline]) -> bool:
    """Returns whether a rescaling is small, and no recent run shows that it came at once.

    It then counts as a break only if the other columns have stayed as they were.
    """
    if found.kind != "rescaled" or any(baseline.is_latest for baseline in baselines):
        return False
    return 1 / BEYOND_A_SEASON < found.now / found.before < BEYOND_A_SEASON


def _is_seasonal(found: Break, whole: ColumnSummary, baselines: Sequence[Baseline]) -> bool:
    """Returns whether the value that fills the column, or a slice of it, is known to come in long spells."""
    if found.kind not in ("constant", "piled") or found.value is None:
        return False
    return any(had_a_spell_of(found.value, baseline.summaries[None], whole) for baseline in baselines)


def _located(
    overall: Break | None, whole: ColumnSummary, parts: Sequence[ColumnSummary], baselines: Sequence[Baseline]
) -> Break | None:
    """Returns the break of the slice that holds most of the affected rows, or else the overall one."""
    if overall and (overall.kind == "renamed" or (overall.kind != "rescaled" and overall.now >= NEARLY_ALL)):
        return overall
    in_slices = []
    for part in parts:
        if found := _sign(part, baselines) or (overall and _filled_by(overall, part, baselines)):
            in_slices.append(found.model_copy(update={"share": found.share * part.rows / whole.rows}))
    largest = max(in_slices, key=lambda one: one.share * one.now ** (one.kind != "rescaled"), default=None)
    if overall and largest:
        is_its_seat = largest.share >= _MOST_OF_IT * overall.share and _is_confined(largest, in_slices)
        return largest if is_its_seat and overall.kind != "rescaled" else overall
    return overall or largest


def _is_confined(found: Break, in_slices: Sequence[Break]) -> bool:
    """Returns whether no other value of the slice's column has the break too."""
    columns = [other.slice.column for other in in_slices if other.slice and other is not found]
    return found.slice is not None and found.slice.column not in columns


def _filled_by(overall: Break, part: ColumnSummary, baselines: Sequence[Baseline]) -> Break | None:
    """Returns the overall break as the slice's own if it fills the slice, which no earlier run has kept."""
    if overall.kind == "rescaled" or any(key_of(part.slice) in baseline.summaries for baseline in baselines):
        return None
    now = part.gaps if overall.value is None else share_of(overall.value, part)
    if now < NEARLY_ALL or (part.gaps_within if overall.value is None else part.commonest_at_least):
        return None
    return overall.model_copy(update={"slice": part.slice, "now": now, "share": now - overall.before})
