"""Imports point one way, and knowledge of a task or a metric stays with it."""

import ast
from pathlib import Path

import pytest

from reportgen.metrics.catalogue import METRICS
from reportgen.tasks import TASKS

PACKAGE = Path(__file__).parents[2] / "reportgen"
LAYERS = [
    *(
        "errors",
        "urls",
        "wording",
        "result",
        "settings",
        "stats",
        "metrics",
        "tasks",
        "output",
        "inputs",
        "history",
    ),
    *("analysis", "findings", "verdict", "render", "pipeline", "run", "api", "cli", "__main__", "__init__"),
]
"""Each may import those before it."""
ALSO_BARRED = {
    "findings": {"history", "analysis"},
    "verdict": {"history", "analysis"},
    "render": {"stats", "inputs", "history", "analysis", "findings", "verdict"},
}


def files_of(layer):
    return [*(PACKAGE / layer).rglob("*.py"), *PACKAGE.glob(f"{layer}.py")]


def nodes_of(file):
    return list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))


def imported_by(file):
    nodes = nodes_of(file)
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return names + [f"{n.module}.{a.name}" for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names]


def test_every_file_is_in_a_layer():
    placed = {file for layer in LAYERS for file in files_of(layer)}
    assert set(PACKAGE.rglob("*.py")) == placed


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - ALSO_BARRED.get(layer, set())
    found = {(file.name, name) for file in files_of(layer) for name in imported_by(file)}
    ours = {(file, name.split(".")[1]) for file, name in found if name.startswith("reportgen.")}
    assert {(file, name) for file, name in ours if name not in allowed} == set()


@pytest.mark.parametrize("layer", ["findings", "verdict"])
def test_conclusions_compute_no_statistics(layer):
    libraries = {name.split(".")[0] for file in files_of(layer) for name in imported_by(file)}
    assert not libraries & {"numpy", "scipy", "pandas", "statistics", "sklearn"}


def test_no_other_layer_names_a_task_or_asks_for_a_metric_by_name():
    found = []
    for file in (file for layer in set(LAYERS) - {"tasks", "metrics"} for file in files_of(layer)):
        for test in (node for node in nodes_of(file) if isinstance(node, ast.Compare | ast.MatchValue)):
            words = {part.value for part in ast.walk(test) if isinstance(part, ast.Constant)}
            # A loss of the refits shares its name with a metric.
            if words & {*TASKS, *METRICS} and "loss" not in ast.unparse(test):
                found.append(f"{file.name}: {ast.unparse(test)}")
    assert found == []
