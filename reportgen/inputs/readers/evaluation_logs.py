"""What promptfoo and lm-evaluation-harness leave unsaid in their records: the model and the task."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.names import listing, quote
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.wording import _

_HARNESS_LOG = re.compile(r"samples_(?P<task>.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
_SYSTEM, _TASK, _ID = "system", "task", "doc_id"
_TELL_SYSTEMS_APART = frozenset({_SYSTEM, "provider", "prompt", "promptidx", "promptid"})


def with_promptfoo_systems(records: list[dict[str, Any]], name: str, wanted: Wanted) -> list[dict[str, Any]]:
    """Returns promptfoo's records with a field `system` for each provider and prompt, and others as they are.

    A prompt is given by its number, since its label is by default its whole text.
    """
    if not all("testIdx" in record and isinstance(record.get("provider"), dict) for record in records):
        return records
    keys = [
        (str(record["provider"].get("label") or record["provider"].get("id")), str(record.get("promptIdx")))
        for record in records
    ]
    pairs = sorted(set(keys), key=lambda key: (len(key[1]), key[1], key[0]))  # by the number of the prompt
    prompts, seen, systems = Counter(provider for provider, _prompt in pairs), Counter[str](), {}
    for provider, prompt in pairs:
        seen[provider] += 1
        numbered = _("{provider}, prompt {n}", provider=provider, n=seen[provider])
        systems[provider, prompt] = numbered if prompts[provider] > 1 else provider
    if len(systems) > 1 and not wanted.rows and not wanted.names & _TELL_SYSTEMS_APART:
        raise InputError(
            f"{name} holds the answers of {listing(systems.values())}, which would be scored as one. Add "
            f"{flag('model_column', _SYSTEM)} and {flag('id', 'testIdx')}."
        )
    # Answers are written as they arrive. In order, the first system is reviewed and the tests pair up.
    place = {pair: number for number, pair in enumerate(pairs)}
    tests = [record["testIdx"] if isinstance(record["testIdx"], int) else 0 for record in records]
    order = sorted(range(len(records)), key=lambda row: (place[keys[row]], tests[row]))
    return [{**records[row], _SYSTEM: systems[keys[row]]} for row in order]


@dataclass(frozen=True)
class HarnessLog:
    """One file of lm-evaluation-harness: a model's answers in one task."""

    model: str
    task: str


def harness_logs_in(folder: Path) -> list[Path]:
    """Returns the harness's logs in a model's folder, or in the folder of such folders."""
    files = [*folder.glob("samples_*"), *folder.glob("*/samples_*")]
    return sorted(file for file in files if _HARNESS_LOG.fullmatch(file.name))


def harness_logs(files: Sequence[Path], *, has_model_column: bool) -> dict[Path, HarnessLog]:
    """Returns each file's model and task if they are logs of several tasks, and otherwise nothing."""
    tasks = {file: match["task"] for file in files if (match := _HARNESS_LOG.fullmatch(file.name))}
    if len(tasks) < len(files):
        return {}
    folders = {file: file.absolute().parent for file in files}
    models = {file: folder.name for file, folder in folders.items()}
    if len(set(models.values())) > 1 and not has_model_column:
        raise InputError(
            f"These are the logs of {listing(sorted(set(models.values())))}, which would be scored as one. "
            f"Add {flag('model_column', 'file')} and {flag('id', _ID)}."
        )
    if len(set(tasks.values())) < 2:
        return {}
    if _repeated(models, tasks):  # perhaps one model, run into several folders
        top = commonpath([folder.parent for folder in folders.values()])
        models = {file: folder.relative_to(top).as_posix() for file, folder in folders.items()}
    if twice := _repeated(models, tasks):
        raise InputError(
            f"{quote(twice.model)} has several logs of {quote(twice.task)}, from runs whose settings may "
            "differ. Move the older ones away, or choose with a glob such as 'results/*/samples_*_2027-03*'."
        )
    return {file: HarnessLog(models[file], tasks[file]) for file in files}


def _repeated(models: dict[Path, str], tasks: dict[Path, str]) -> HarnessLog | None:
    """Returns a model and a task that several files share, or None."""
    counts = Counter(HarnessLog(models[file], tasks[file]) for file in tasks)
    return next((log for log, count in counts.items() if count > 1), None)


def with_task(table: Table, task: str) -> Table:
    """Returns a log with a column `task`, and with the task in each `doc_id`, since all count from 0."""
    for place in table.cells.keys() & table.matches(_ID):
        table = replace(table, cells=table.cells | {place: f"{task}/" + table.column_at(place).text})
    if table.matches(_TASK):
        return table
    return table.with_column(_TASK, pd.Series([task] * table.rows, dtype=TEXT))
