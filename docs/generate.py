"""Write the pages that are made from the code: python docs/generate.py"""

import ast
import inspect
import json
import re
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from textwrap import fill

import reportgen
from reportgen.cli.flags import OPTIONS, default_of, flag_of, metavar_of
from reportgen.findings.common.review import ALL_RULES
from reportgen.metrics.catalogue import METRICS
from reportgen.result.audit import Result
from reportgen.result.base import Record
from reportgen.wording import lower_first

NOTICE = "<!-- Written by docs/generate.py; edit the code, then run it. -->"

OPTIONS_INTRODUCTION = """# Options

Each option has three spellings: the flag `--train-size`, and the TOML key and Python keyword `train_size`.
An option that repeats can be given several times as a flag, or as a list. Where a flag takes `NAME=`, TOML
and Python also take a table or dictionary: `score = {new = "p1", old = "p0"}`. A switch like `--summary` is
`summary = true` in TOML, and `--no-summary` turns it off again.

A SPEC is `package.module:name` or `file.py:name` (an estimator, or a function without arguments that returns
one), or a saved model file.

| command | does | writes by default |
|---|---|---|
| `reportgen demo` | audits bundled data | `demo.html`, `demo.pdf` |
| `reportgen audit DATA --truth COL ...` | one audit | `audit.html` |
| `reportgen run audit.toml` | the same from a [file](scheduling.md) | `audit.html` beside the file |
| `reportgen init DATA --truth COL` | prints a commented `audit.toml` | |
| `reportgen render result.json` | the report again, without the data | `audit.html` |
| `reportgen history DIR` | trends across stored runs | `history.html` |
"""

FINDINGS_INTRODUCTION = """# Findings

A finding has a stable code, a severity (critical, warning or note), its evidence and a next step. The report
also lists every check that bears on the audit, with what came of it for the model under review.

| status | meaning |
|---|---|
| `fired` | The fault was found. |
| `passed` | The fault is ruled out at the size given below. |
| `undecided` | The check ran, and neither found the fault nor ruled it out. The report says why. |
| `explained` | It would have fired, but another finding names the same cause. |
| `skipped` | It could not run, and says why. |

Findings change the exit status only where there are [requirements](scheduling.md#requirements). One such as
`no critical findings` names them. And a finding that puts the audit itself in doubt, as marked below, turns
every pass into inconclusive. To accept a finding, give a reason, which the report shows:

    reportgen audit ... --waive "class-imbalance=Fraud is rare; we judge by average precision."
"""


METRICS_INTRODUCTION = """# Metrics

Each works in `--metric`, `--require` and `reportgen.interval`. It is reported unasked for the tasks in
bold. You can also bring [your own](inputs.md#your-own-metric).
"""

METRICS_NOTES = """
| metric | definition |
|---|---|
| `gini` | 2 AUC − 1 |
| `ks` | the largest lead of recall over the false-positive rate; a score that runs the wrong way gets 0 |
| `oe_ratio` | events over the sum of the probabilities |
| `calibration_slope` | the slope of a logistic regression of the outcome on the log odds |
| `net_benefit` | (TP − FP · t / (1 − t)) / n at the threshold t, which must cut probabilities |
| `selection_rate` | the share of rows that are flagged |
| `cost` | the mean cost of a row at the prices of `--cost`, which also turns it on |
| `quadratic_kappa` | kappa with a mistake weighed by its squared distance, in numbers or along `--classes` |
| `top_K_accuracy` | the share of rows whose class is among the K highest scores, as in `top_5_accuracy` |
| `f1_weighted` | the mean F1 of the classes, each weighted by its true rows |
| `spearman` | the correlation of the midranks; a row of weight 2 is ranked as two equal rows |
| `wape` | the sum of the absolute errors over the sum of the absolute truths |
| `mean_error` | prediction minus truth |
"""


API_INTRODUCTION = """# API

These are the public names of `reportgen`. [Python](python.md) shows them in use.
"""


def options_page() -> str:
    lines = [NOTICE, OPTIONS_INTRODUCTION]
    for group, names in groupby(OPTIONS, lambda name: OPTIONS[name].group):
        lines += [f"## {group}\n", "| option | meaning | default |", "|---|---|---|"]
        lines += [*map(_option_row, names), ""]
    return "\n".join(lines)


def _option_row(name: str) -> str:
    option, default = OPTIONS[name], default_of(name)
    usage = "DATA" if name == "data" else f"{flag_of(name)} {metavar_of(name)}".strip().replace("|", r"\|")
    meaning = option.help + (" Repeats." if option.repeats else "")
    return f"| `{usage}` | {meaning} | {'' if default is None else f'`{default}`'} |"


def findings_page() -> str:
    lines = [NOTICE, FINDINGS_INTRODUCTION]
    for rule in ALL_RULES:
        lines.append(f"## `{rule.code}`\n\n*{rule.question}*\n\n{rule.fires_when}\n")
        if rule.undecided_when:
            lines.append(f"Undecided: {rule.undecided_when[0].lower()}{rule.undecided_when[1:]}\n")
        if rule.doubts_audit:
            lines.append("A warning puts the audit in doubt.\n")
        if rule.explained_by:
            causes = " or ".join(f"`{code}`" for code in rule.explained_by)
            lines.append(f"Silent for a model that has {causes}, which names the same cause.\n")
    return "\n".join(lines)


def metrics_page() -> str:
    lines = [
        NOTICE,
        METRICS_INTRODUCTION,
        "| name | meaning | better | tasks | needs |",
        "|---|---|---|---|---|",
    ]
    for name, metric in METRICS.items():
        tasks = (f"**{task}**" if metric.is_default_for(task) else task for task in metric.tasks)
        better = metric.better or ("" if metric.perfect is None else f"near {metric.perfect:g}")
        lines.append(
            f"| `{name}` | {metric.label}: {lower_first(metric.plain)} | {better} | {', '.join(tasks)} | "
            f"{metric.needs} |"
        )
    return "\n".join([*lines, METRICS_NOTES])


def api_page() -> str:
    lines = [NOTICE, API_INTRODUCTION]
    functions_first = sorted(reportgen.__all__, key=lambda name: (name.endswith("Error"), name[0].isupper()))
    for name in functions_first:
        lines += [f"## `reportgen.{name}`\n", *_described(name, getattr(reportgen, name))]
    return "\n".join(lines)


def _described(name: str, thing) -> list[str]:
    text = _markdown(inspect.getdoc(thing))
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return [text, f"It is a subclass of `{thing.__base__.__name__}`.\n"]
    if hasattr(thing, "model_fields"):
        return [text, _fields(thing)]
    if thing is not reportgen.Report:
        return [_signature(name, thing), text]
    # Only `audit` and `load` make a report, so its methods are shown in place of its constructor.
    lines = [text]
    for member, method in vars(thing).items():
        if inspect.isfunction(method) and not member.startswith("_"):
            lines += [f"### `{name}.{member}`\n", *_described(member, method)]
    return lines


def _signature(name: str, function) -> str:
    """As in the source, without types. For `audit` that keeps `**options` in place of every keyword."""
    if "__signature__" in vars(function):
        function = type(function)(function.__code__, {}, argdefs=function.__defaults__)
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([one.replace(annotation=one.empty) for one in parameters if one.name != "self"])
    return f"```python\n{fill(f'{name}{bare}', 100, subsequent_indent=' ' * (len(name) + 1))}\n```\n"


def _fields(record) -> str:
    notes = dict(re.findall(r'^    (\w+): .*\n    """(.*)"""', inspect.getsource(record), re.MULTILINE))
    names = (f"- `{name}`" + (f": {notes[name]}" if name in notes else "") for name in record.model_fields)
    return "\n".join(["Its fields are:\n", *names, ""])


def _markdown(docstring: str) -> str:
    """From NumPy's style of docstring."""
    docstring = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", docstring)
    summary, *sections = re.split(r"^(\w+)\n-{3,}\n", docstring, flags=re.MULTILINE)
    parts = [summary.strip()]
    for title, body in zip(sections[::2], map(str.strip, sections[1::2]), strict=True):
        if title == "Keywords":  # options.md has them
            continue
        if title == "Examples":
            body = f"```pycon\n{body}\n```"
        elif title != "Notes":
            entries = re.findall(r"^(\S.*)\n((?: +.*\n?)+)", body, re.MULTILINE)
            body = "\n".join(f"- `{names}`: {' '.join(text.split())}" for names, text in entries)
        parts += [f"**{title}**", body]
    return "\n\n".join(parts) + "\n"


def schema() -> str:
    """Return the result's JSON Schema, with each field's docstring as its description.

    Pydantic can add these itself, but it would then parse the records' source at the start of every audit.
    """
    whole = Result.model_json_schema()
    records = {record.__name__: record for record in records_under(Record)}
    for name, definition in {**whole["$defs"], "Result": whole}.items():
        descriptions = field_docstrings(records[name]) if name in records else {}
        for field, entry in definition.get("properties", {}).items():
            if field in descriptions:
                entry["description"] = descriptions[field]
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | whole, indent=1, ensure_ascii=False) + "\n"


def records_under(base: type) -> list[type]:
    """Return the classes of reportgen/result/ that derive from `base`, directly or not."""
    children = [child for child in base.__subclasses__() if child.__module__.startswith("reportgen.result.")]
    return children + [record for child in children for record in records_under(child)]


@cache
def field_docstrings(record: type) -> dict[str, str]:
    """Return the docstring of each field that has one, the inherited fields included."""
    docstrings: dict[str, str] = {}
    if record is Record:
        return docstrings
    for base in record.__bases__:
        docstrings |= field_docstrings(base)
    statements = ast.parse(inspect.getsource(record)).body[0].body
    for field, after in pairwise(statements):
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
            docstrings[field.target.id] = " ".join(after.value.value.split())
    return docstrings


PAGES = {
    "options.md": options_page,
    "findings.md": findings_page,
    "metrics.md": metrics_page,
    "api.md": api_page,
    "result.schema.json": schema,
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (Path(__file__).parent / name).write_text(page(), encoding="utf-8")
