"""Reads where each of several models stands. Only its recent runs are opened, and one model's at a time."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path, PurePosixPath

from reportgen.errors import InputError
from reportgen.history.rhythm import rhythm_of
from reportgen.history.runs import name_of
from reportgen.history.store import ReportLinks, entries_in, local_history, opened
from reportgen.inputs.provenance import current_time
from reportgen.result.audit import Result
from reportgen.result.changes import PERFORMANCE_DROP
from reportgen.result.portfolio import OpenWarning, Point, Portfolio, Standing, Trend
from reportgen.result.verdicts import Finding
from reportgen.urls import Place
from reportgen.wording import N_

RECENT_RUNS = 12

_log = logging.getLogger("reportgen")

_TRENDS: dict[str | None, Trend] = {"better": "better", "worse": "worse", "indistinguishable": "steady"}


def read_portfolio(folders: Sequence[Place], page: Place) -> Portfolio:
    """Returns the models' standings, the worst first, with links as seen from `page`.

    A history that cannot be read is listed as such, since a model that is missing would look sound.
    """
    now = current_time().astimezone(UTC)
    read = [_standing_in(folder, page, now) for folder in folders]
    languages = Counter(language for _standing, language in read if language)
    language = max(languages, key=lambda code: languages[code], default="en")
    models = _with_distinct_names([standing for standing, _language in read], folders)
    models.sort(key=lambda model: model.name.casefold())
    models.sort(key=lambda model: (model.concerns, len(model.warnings), not model.verdict), reverse=True)
    return Portfolio(created=now.strftime("%Y-%m-%dT%H:%M:%SZ"), language=language, models=models)


def _standing_in(folder: Place, page: Place, now: datetime) -> tuple[Standing, str | None]:
    """Returns the standing of one history's model, and the language of its reports."""
    name = folder.absolute().name if isinstance(folder, Path) else folder.name
    try:
        with local_history(folder) as local:
            entries = [entry for entry in entries_in(local) if not entry.is_restated]
            recent = [(entry.file, opened(entry.file, warns=True)) for entry in entries[-RECENT_RUNS:]]
        links = ReportLinks(folder)
    except InputError as error:
        _log.warning("%s", error)
        return Standing(name=name, problem=N_("Its history cannot be read.")), None
    runs = [run for _file, run in recent if run]
    if not runs:
        return Standing(name=name, problem=N_("Its history holds no run that opens.")), None
    latest_file, latest = recent[-1]
    problem = None if latest else N_("Its latest run is damaged, so the one before is shown.")
    facts = {
        "runs": len(entries),
        "problem": problem,
        "reports": links.of(latest_file, page) if latest else {},
    }
    return _standing_of(runs, name, now).model_copy(update=facts), runs[-1].review.language


def _standing_of(runs: Sequence[Result], folder_name: str, now: datetime) -> Standing:
    """Returns what the runs, which are oldest first, say of their model."""
    latest = runs[-1]
    rhythm = rhythm_of([(run.review.period, _made(run)) for run in runs])
    headline = latest.headline
    scored = [
        (
            run,
            Point(
                period=name_of(run), value=score.value, low=score.low, high=score.high, verdict=run.verdict
            ),
        )
        for run in runs
        if not run.differences_from(latest)
        and (score := run.score(headline.name))
        and score.value is not None
    ]
    unmet = [
        one for verdict in ("fail", "inconclusive") for one in latest.requirements if one.verdict == verdict
    ]
    return Standing(
        name=latest.review.model_name or folder_name,
        owner=latest.review.owner,
        version=latest.review.model_version,
        period=latest.review.period,
        audited=latest.provenance.created,
        verdict=latest.verdict,
        unmet=[requirement.description for requirement in unmet],
        overdue=rhythm is not None and rhythm.is_missed_at(now),
        due=rhythm.due.date().isoformat() if rhythm else None,
        rhythm_days=round(rhythm.gap.total_seconds() / 86_400, 2) if rhythm else None,
        metric=headline.name,
        metric_label=headline.label,
        scores=[point for _run, point in scored],
        trend=_trend_of(scored[-1][0]) if scored else None,
        warnings=[
            OpenWarning(code=one.code, severity=one.severity, message=one.message, since=_since(one, runs))
            for one in _open_findings(latest)
        ],
    )


def _made(run: Result) -> datetime:
    """Returns when the run was made."""
    made = datetime.fromisoformat(run.provenance.created)
    return made if made.tzinfo else made.replace(tzinfo=UTC)


def _trend_of(run: Result) -> Trend | None:
    """Returns whether the run found a drop, and otherwise how its headline compares with the run before."""
    if any(finding.code == PERFORMANCE_DROP for finding in _open_findings(run)):
        return "dropped"
    changes = run.since_last_run.changes if run.since_last_run else []
    return _TRENDS.get(next((one.outcome for one in changes if one.metric == run.headline.name), None))


def _open_findings(run: Result) -> list[Finding]:
    """Returns the reviewed model's warnings and critical findings that were not waived, the gravest first."""
    grave = [one for one in run.ranked_findings() if one.severity != "note" and one.waived is None]
    return [one for one in grave if not run.is_about_rival(one)]


def _since(finding: Finding, runs: Sequence[Result]) -> str:
    """Returns the period from which every one of these runs has had such a finding."""
    with_it = takewhile(lambda run: any(one.code == finding.code for one in _open_findings(run)), runs[::-1])
    return name_of(list(with_it)[-1])


def _with_distinct_names(models: Sequence[Standing], folders: Sequence[Place]) -> list[Standing]:
    """Returns the standings, with as little of its folder added to a name as tells it from its namesakes."""
    paths = [
        one.resolve().parts if isinstance(one, Path) else PurePosixPath(str(one)).parts for one in folders
    ]
    named = []
    for model, path in zip(models, paths, strict=True):
        others = [p for one, p in zip(models, paths, strict=True) if one.name == model.name and p != path]
        depth = next(n for n in range(1, len(path) + 2) if all(other[-n:] != path[-n:] for other in others))
        name = f"{model.name} ({'/'.join(path[-depth:])})" if others else model.name
        named.append(model.model_copy(update={"name": name}))
    return named
