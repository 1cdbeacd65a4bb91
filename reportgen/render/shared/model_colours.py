"""Gives each model one colour, which it keeps in every chart and table."""

from reportgen.render.charts.palette import MODEL_COLOURS, Colour
from reportgen.result.audit import Result


def colour_number(result: Result, model: str | None) -> int:
    """Returns the model's place in the palette, which is also the number of its class in report.css.

    The model under review comes first, the next four have colours of their own, and the rest share the last.
    """
    coloured = models_in_order(result)[: len(MODEL_COLOURS) - 1]
    return coloured.index(model) if model in coloured else len(MODEL_COLOURS) - 1


def colour_of(result: Result, model: str | None) -> Colour:
    """Returns the model's colour in charts."""
    return MODEL_COLOURS[colour_number(result, model)]


def models_in_order(result: Result) -> list[str]:
    """Returns the name of the model under review, and then the others in the order they were given."""
    return [result.reviewed, *(model.name for model in result.models if model.name != result.reviewed)]
