"""The earlier runs that show what each watched column looks like when it is sound."""

from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.analysis.breaks.summaries import summary_from
from reportgen.history.earlier import Earlier
from reportgen.history.runs import source_of
from reportgen.inputs.names import name_key
from reportgen.result.audit import Result
from reportgen.result.breaks import ColumnSummary
from reportgen.result.drift import Distribution
from reportgen.result.scores import Slice

SliceKey = tuple[str, str] | None


def key_of(part: Slice | None) -> SliceKey:
    """Returns what a slice has in common with the same slice of another run."""
    return (name_key(part.column), name_key(part.value)) if part else None


@dataclass(frozen=True, eq=False)
class Baseline:
    """One column in one earlier run."""

    run: str
    summaries: dict[SliceKey, ColumnSummary]
    """The key of the whole column is None."""
    independence: float
    """Each of its rows was worth this share of an independent one."""
    is_of_this_model: bool
    is_latest: bool
    """It is the latest stored run in which the column was sound."""

    @classmethod
    def of(cls, bins: Distribution, run: Result, now: Result, *, is_latest: bool) -> "Baseline":
        kept = [summary for summary in run.column_summaries if summary.column == bins.column]
        summaries = {key_of(summary.slice): summary for summary in kept or [summary_from(bins)]}
        # If --where has since chosen one of that run's slices, today's rows are set against that slice alone.
        chosen = [tuple(map(name_key, text.partition("=")[::2])) for text in now.data.where]
        if narrowed := next((summaries[key] for key in summaries if key in chosen), None):
            summaries = {None: narrowed}
        return cls(
            source_of(run),
            summaries,
            min(bins.rows / (bins.count or bins.rows), 1),
            run.has_model_of(now),
            is_latest,
        )


def baselines_of(columns: Iterable[str], now: Result, earlier: Earlier) -> dict[str, list[Baseline]]:
    """Returns the baselines of each column that has any. A break must show against them all.

    They are the fixed point, or else this version's first run that watched the column; and the latest run in
    which the column was sound. So a column that has moved by degrees is no break, and one that stays broken
    goes on being reported.
    """
    wanted = {name_key(name): name for name in columns}
    found: dict[str, list[Baseline]] = {}

    def take_first(keys: Iterable[str], runs: Iterable[Result], *, is_latest: bool) -> None:
        """Adds each column from the first run in which it was sound, and opens no further runs."""
        lacking = set(keys)
        for run in runs if lacking else ():
            unsound = (
                one for one in run.breaks if not (one.may_be_intended or (one.is_waived and not is_latest))
            )
            broken = {name_key(one.column) for one in unsound}
            for bins in run.profile.watched if run.profile and not run.has_data_of(now) else ():
                key = name_key(bins.column)
                if key in lacking - broken and bins.can_show_change:
                    found.setdefault(wanted[key], []).append(Baseline.of(bins, run, now, is_latest=is_latest))
                    lacking.remove(key)
            if not lacking:
                return

    for run in earlier.fixed_point(now):
        take_first(wanted, [run], is_latest=False)
    without = [key for key, name in wanted.items() if name not in found]
    take_first(without, earlier.of_this_version(), is_latest=False)
    take_first(wanted, earlier.latest_first(), is_latest=True)
    return found
