"""Imports point one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "reportgen"
GROUND = {"result", "settings", "errors"}
MAY_IMPORT = {
    "result": set(),
    "stats": set(),
    "inputs": {"stats"},
    "analysis": {"stats", "inputs"},
    "findings": {"stats", "inputs", "analysis"},
    "render": set(),
    "history": {"stats", "inputs", "analysis", "findings", "render"},
}


def layers_imported_by(file):
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [f"{n.module}.{alias.name}" for n in nodes if isinstance(n, ast.ImportFrom) for alias in n.names]
    return {name.split(".")[1] for name in names if name.startswith("reportgen.")}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below(layer):
    files = list((PACKAGE / layer).rglob("*.py"))
    allowed = MAY_IMPORT[layer] | GROUND | {layer}
    assert files
    assert {file.name: wrong for file in files if (wrong := layers_imported_by(file) - allowed)} == {}
