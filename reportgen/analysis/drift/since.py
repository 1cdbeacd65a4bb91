"""Each column's drift, from the earlier run that can show it; and the columns that no run can."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.analysis.drift.losses import Losses
from reportgen.analysis.drift.psi import drift_of, of_the_model
from reportgen.analysis.shared.distributions import Values
from reportgen.analysis.shared.outputs import Outputs
from reportgen.history.earlier import Earlier
from reportgen.history.runs import independent_units, source_of
from reportgen.inputs.names import name_key
from reportgen.result.audit import Result
from reportgen.result.drift import Distribution, Drift, Uncompared
from reportgen.stats.threads import map_columns
from reportgen.tasks import task_of
from reportgen.wording import _, quoted


@dataclass(frozen=True, eq=False)
class _Baseline:
    """An earlier distribution, with the name of its run."""

    distribution: Distribution
    run: str

    @classmethod
    def of(cls, distribution: Distribution, run: Result) -> "_Baseline":
        return cls(distribution, source_of(run))


def drift_since(
    now: Result, earlier: Earlier, fixed: Sequence[Result], outputs: Outputs, losses: Losses | None
) -> tuple[list[Drift], list[Uncompared]]:
    """Returns the drifts, largest first, and each column whose drift was wanted and could not be measured.

    A column is compared with the `fixed` point. If that lacks it, the first run of this version that watched
    it serves, and failing that the latest run of any version.
    """
    columns: dict[str, Values] = dict(outputs.rows.watched)
    unwatched = outputs.rows.unwatched
    if earlier.watches_all:
        columns, unwatched = _under_all(outputs, next(earlier.for_columns(now, fixed), None))
    baselines = _of_columns(now, columns, earlier.for_columns(now, fixed))
    uncompared = [Uncompared(column=name, reason=reason) for name, reason in unwatched.items()]
    for name in (name for name in columns if name not in baselines):
        reason = _("There are no earlier values of {column} to compare with.", column=quoted(name))
        uncompared.append(Uncompared(column=name, reason=reason))

    series = outputs.series(now.models) if task_of(now).has_truth else {}
    of_outputs = _of_outputs(now, list(series), earlier.for_columns(now, fixed))
    if lacking := [name for name in series if name not in of_outputs]:
        reason = _("There is no earlier output of this model to compare with.")
        if of_outputs:
            reason = _("There are no earlier values of {column} to compare with.", column=quoted(lacking[0]))
        uncompared.append(Uncompared(column=outputs.name, is_output=True, reason=reason))
    last = next((run for run in earlier.latest_first() if not run.has_data_of(now)), None)
    last_psi = {name_key(drift.column): drift.psi - drift.noise for drift in last.drift} if last else {}
    compared = len(baselines) + bool(of_outputs)

    def since(baseline: _Baseline, name: str, values: Values) -> Drift:
        drift = drift_of(baseline.distribution, name, values, outputs.bootstrap, compared)
        return drift.model_copy(update={"against": baseline.run})

    def of_column(name: str) -> Drift:
        added_loss = losses.added_by(name, baselines[name].distribution) if losses else None
        return since(baselines[name], name, columns[name]).model_copy(update={"added_loss": added_loss})

    of_runs = [since(baseline, name, series[name]) for name, baseline in of_outputs.items()]
    drifts = [of_the_model(outputs.name, of_runs)] if of_runs else []
    drifts += map_columns(of_column, list(baselines), len(outputs.rows))
    drifts = [drift.model_copy(update={"last_psi": last_psi.get(name_key(drift.column))}) for drift in drifts]
    return sorted(drifts, key=lambda drift: drift.noise - drift.psi), uncompared


def _under_all(outputs: Outputs, before: Result | None) -> tuple[dict[str, Values], dict[str, str]]:
    """Returns the columns of `--watch all`, and those that were watched before and now cannot be.

    A column that has gone counts as empty in every row.
    """
    columns, unwatched = dict(outputs.rows.watched), {}
    present = set(map(name_key, columns))
    reasons = {name_key(name): reason for name, reason in outputs.rows.unwatched.items()}
    for watched in before.profile.watched if before and before.profile else ():
        if not watched.can_show_change or name_key(watched.column) in present:
            continue
        reason = reasons.get(name_key(watched.column))
        if reason:
            unwatched[watched.column] = reason
        else:
            columns[watched.column] = pd.Series(np.full(len(outputs.rows), np.nan))
    return columns, unwatched


def _of_columns(now: Result, names: Iterable[str], runs: Iterator[Result]) -> dict[str, _Baseline]:
    """Returns each column's distribution in the first of the runs that has it, and opens no further runs."""
    wanted = {name_key(name): name for name in names}
    baselines: dict[str, _Baseline] = {}
    if not wanted:
        return baselines
    for run in runs:
        if run.profile is None or "weight column" in now.differences_from(run):
            continue  # other weights describe another population
        for watched in run.profile.watched:
            key = name_key(watched.column)
            if watched.can_show_change and key in wanted:
                baselines[wanted.pop(key)] = _Baseline.of(watched, run)
        if not wanted:
            break
    return baselines


def _of_outputs(now: Result, names: Sequence[str], runs: Iterator[Result]) -> dict[str, _Baseline]:
    """Returns the same model's earlier output, or that of each training run under its name.

    Another model's says nothing of the cases.
    """
    baselines: dict[str, _Baseline] = {}
    for run in runs if names else ():
        if not run.is_like(now):
            continue
        output = run.profile.output if run.profile and run.profile.output else _from_quantiles(run)
        by_name = {names[0]: output}
        if now.runs_of(now.reviewed) or run.runs_of(run.reviewed):
            others = run.profile.other_runs if run.profile else []
            by_name = dict(zip(run.runs_of(run.reviewed), [output, *others], strict=False))
        for name in names:
            if (before := by_name.get(name)) and before.can_show_change:
                baselines.setdefault(name, _Baseline.of(before, run))
        if len(baselines) == len(names):
            break
    return baselines


def _from_quantiles(run: Result) -> Distribution | None:
    """Returns the output's deciles from its percentiles, which are all that old results kept of it."""
    quantiles = np.array(run.data.prediction_quantiles)
    if len(quantiles) < 2:
        return None
    deciles = quantiles[10:-1:10]
    edges = np.unique(deciles[deciles > quantiles[0]])
    shares = np.diff(np.r_[0, np.searchsorted(quantiles, edges) / 100, 1])
    return Distribution(
        column=run.reviewed, edges=edges.tolist(), shares=[*shares, 0, 0], rows=independent_units(run)
    )
