"""When an interval cannot be trusted, judged from the sample."""

from reportgen.stats.bootstrap import Draws

FEWEST_UNITS = 8


def doubt_about(draws: Draws) -> str | None:
    design = draws.bootstrap.design
    if design.unit != "rows" and design.units < FEWEST_UNITS:
        return f"it rests on only {design.units} {design.unit}"
    return None
