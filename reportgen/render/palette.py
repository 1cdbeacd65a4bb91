"""Colours from Okabe and Ito's colour-blind-safe set. The style sheet's c0 to c5 are the same."""

from reportgen.result.audit import Result

MODEL_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b0609a", "#b88400", "#6b7480")
INK = "#1b2330"
MUTED = "#535d6b"
FAILED = "#b3261e"
GRID = "#e3e6ea"


def colour_number(result: Result, model: str | None) -> int:
    """The model under review is blue, the next four have colours of their own, and the rest share grey."""
    names = [result.reviewed, *(m.name for m in result.models if m.name != result.reviewed)]
    coloured = names[: len(MODEL_COLOURS) - 1]
    return coloured.index(model) if model in coloured else len(MODEL_COLOURS) - 1


def colour_of(result: Result, model: str | None) -> str:
    return MODEL_COLOURS[colour_number(result, model)]
