"""No tuned constant can change without a pin noticing."""

import ast
import importlib
import sys
from pathlib import Path
from unittest import mock

from tests.pins.pinned import INTERVALS, has_moved

ROOT = Path(__file__).parents[2]
ORDER = list(INTERVALS)
"""The pins that moved last come first, since one pin holds many constants."""


def constants():
    """Public, and so tuned. Private ones are sizes of buffers and the like."""
    for file in [*ROOT.glob("reportgen/stats/**/*.py"), *ROOT.glob("reportgen/metrics/*.py")]:
        module = importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            names = ast.walk(node.targets[0]) if isinstance(node, ast.Assign) else ()
            for name in (name.id for name in names if isinstance(name, ast.Name)):
                if name[0].isupper() and type(getattr(module, name)) in (int, float):
                    yield name, getattr(module, name)


def is_noticed(name, value):
    holders = [
        m for key, m in sys.modules.items() if key.startswith("reportgen.") and vars(m).get(name) is value
    ]
    for factor in (1.5, 0.6):
        patches = [mock.patch.object(module, name, type(value)(value * factor)) for module in holders]
        for patch in patches:
            patch.start()
        try:
            if moved := next(filter(has_moved, ORDER), None):
                ORDER.insert(0, ORDER.pop(ORDER.index(moved)))
                return True
        finally:
            mock.patch.stopall()
    return False


def test_each_tuned_constant_is_pinned():
    every = list(constants())
    assert len(every) > 30
    assert [name for name, value in every if not is_noticed(name, value)] == []
