"""What promptfoo and lm-evaluation-harness leave unsaid in their records: the model and the task."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.names import listing, name_key, quote
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.wording import _

_HARNESS_LOG = re.compile(r"samples_(?P<task>.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
_SYSTEM, _TASK, _ID = "system", "task", "doc_id"
_TELL_SYSTEMS_APART = frozenset({_SYSTEM, "provider", "prompt", "promptidx", "promptid"})
_PROVIDER_ERROR = 2
"""promptfoo's `failureReason` for a call that failed, as against an answer that failed a test."""


def is_promptfoo_record(record: Any) -> bool:
    return isinstance(record, dict) and "testIdx" in record and isinstance(record.get("provider"), dict)


def with_promptfoo_systems(records: list[dict[str, Any]], name: str, wanted: Wanted) -> list[dict[str, Any]]:
    """Returns promptfoo's records with a field `system` for each provider and prompt, and others as they are.

    A prompt is given by its number, since its label is by default its whole text.
    """
    if not all(map(is_promptfoo_record, records)):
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
    tests = _tests_without_repeats(records, name, wanted)
    # Answers are written as they arrive. In order, the first system is reviewed and the tests pair up.
    place = {pair: number for number, pair in enumerate(pairs)}
    order = sorted(range(len(records)), key=lambda row: (place[keys[row]], _number(tests[row])))
    return [
        _unmarked_if_unanswered(records[row]) | {"testIdx": tests[row], _SYSTEM: systems[keys[row]]}
        for row in order
    ]


def _number(test: Any) -> int:
    return test if isinstance(test, int) else 0


def _tests_without_repeats(records: list[dict[str, Any]], name: str, wanted: Wanted) -> list[Any]:
    """Returns each record's `testIdx`. `--repeat` numbers every try anew, so a try gets that of the first."""
    first_try: dict[str, Any] = {}
    tests: dict[str, Any] = {}
    for record in sorted(records, key=lambda record: _number(record["testIdx"])):
        if (own := str(record["testIdx"])) not in tests:
            tests[own] = first_try.setdefault(_content(record) or own, record["testIdx"])
    if len(first_try) < len(tests) and not wanted.rows and "testidx" not in wanted.names:
        raise InputError(
            f"{name} holds several tries of the same tests, which would each count as an item. Add "
            f"{flag('id', 'testIdx')}."
        )
    return [tests[str(record["testIdx"])] for record in records]


def _content(record: dict[str, Any]) -> str | None:
    """Returns a record's test as text, if it has it. Variables that begin with __ are promptfoo's own."""
    test = record.get("testCase")
    if not isinstance(test, dict) or not isinstance(given := test.get("vars", {}), dict):
        return None
    variables = {key: value for key, value in given.items() if not key.startswith("__")}
    return json.dumps(test | {"vars": variables}, sort_keys=True) if variables or test.get("assert") else None


def _unmarked_if_unanswered(record: dict[str, Any]) -> dict[str, Any]:
    """Returns the record without marks if its call failed. promptfoo gives a 0, as to a wrong answer."""
    has_failed = record.get("error") and not record.get("gradingResult") and not record.get("success")
    if has_failed or record.get("failureReason") == _PROVIDER_ERROR:
        return record | {"success": None, "score": None}
    return record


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


def refuse_tasks_with_other_marks(tables: Mapping[HarnessLog, Table], wanted: Wanted) -> None:
    """Stops if only some tasks have a column that the user named, as `acc` and `exact_match` may be."""
    for column in sorted({column for table in tables.values() for column in table.header}):
        if name_key(column) not in wanted.names:
            continue
        having = {log.task for log, table in tables.items() if table.matches(column)}
        if lacking := {log.task for log, table in tables.items() if table.rows} - having:
            raise InputError(
                f"The logs of {listing(sorted(having))} have {quote(column)}, but not those of "
                f"{listing(sorted(lacking))}. Choose the tasks with a glob, such as "
                f"'results/*/samples_{min(having)}_*.jsonl'."
            )


def with_task(table: Table, task: str) -> Table:
    """Returns a log with a column `task`, and with the task in each `doc_id`, since all count from 0."""
    for place in table.cells.keys() & table.matches(_ID):
        table = replace(table, cells=table.cells | {place: f"{task}/" + table.column_at(place).text})
    if table.matches(_TASK):
        return table
    return table.with_column(_TASK, pd.Series([task] * table.rows, dtype=TEXT))
