"""The roles that colours play in a chart. The style decides what each one looks like."""

from typing import Literal

STYLE_FILE = "charts.mplstyle"
"""The user's own style, in their templates folder."""

Colour = Literal["C0", "C1", "C2", "C3", "C4", "C5", "ink", "muted", "failed"]

MODEL_COLOURS: tuple[Colour, ...] = ("C0", "C1", "C2", "C3", "C4", "C5")
"""Places in the style's `axes.prop_cycle`, by matplotlib's own names for them."""
INK: Colour = "ink"
"""The style's `text.color`."""
MUTED: Colour = "muted"
"""The style's `axes.edgecolor`."""
FAILED: Colour = "failed"
"""Red in every style."""
