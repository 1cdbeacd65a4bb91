"""Finds, for each tuned constant, a change of it and a pin that then moves.

The search takes minutes. `python -m tests.pins.constants` notes what it found, for the test to try first.
"""

import ast
import importlib
import json
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from tests.pins.pinned import FOLDER, INTERVALS, has_moved, read

ROOT = Path(__file__).parents[2]


def constants():
    """Public, and so tuned. Private ones are sizes of buffers and the like."""
    for file in [*ROOT.glob("reportgen/stats/**/*.py"), *ROOT.glob("reportgen/metrics/*.py")]:
        module = importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            names = ast.walk(node.targets[0]) if isinstance(node, ast.Assign) else ()
            for name in (name.id for name in names if isinstance(name, ast.Name)):
                if name[0].isupper() and type(getattr(module, name)) in (int, float):
                    yield name, getattr(module, name)


def first_to_move(name, value, factor, pins):
    """Returns the first of the pins that moves when the constant is multiplied by the factor."""
    with ExitStack() as patches:
        for key, module in list(sys.modules.items()):
            if key.startswith("reportgen.") and vars(module).get(name) is value:
                patches.enter_context(mock.patch.object(module, name, type(value)(value * factor)))
        return next(filter(has_moved, pins), None)


def witness_of(name, value):
    """Returns a factor for the constant and a pin that notices it, or None if no pin does."""
    noted = [
        (factor, [pin]) for known, factor, pin in read("constants") if known == name and pin in INTERVALS
    ]
    for factor, pins in (*noted, (1.5, INTERVALS), (0.6, INTERVALS)):
        if pin := first_to_move(name, value, factor, pins):
            return factor, pin
    return None


if __name__ == "__main__":
    found = sorted((name, *witness) for name, value in constants() if (witness := witness_of(name, value)))
    (FOLDER / "constants.json").write_text(
        "[\n" + ",\n".join(map(json.dumps, found)) + "\n]\n", encoding="utf-8"
    )
