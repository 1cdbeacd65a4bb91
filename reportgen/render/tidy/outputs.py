"""Tables of item scores, of several labels a row, and of predicted ranges."""

from collections.abc import Iterator

from reportgen.render.tidy.table import (
    Row,
    columns_of,
    records_table,
    row_of,
    table,
)
from reportgen.result.audit import Result
from reportgen.result.items import SolvedApart, Teamwork
from reportgen.result.labels import LabelScores
from reportgen.result.ranges import Held


@table(kind=str, lower_level=float, upper_level=float, **columns_of(Held))
def ranges(result: Result) -> Iterator[Row]:
    """Yield how often the truth lies in each range, in each part of the widest, and below each quantile."""
    if record := result.ranges:
        for kind, shares in (
            ("range", record.ranges),
            ("part", record.parts),
            ("quantile", record.quantiles),
        ):
            for held in shares:
                lower_level = held.levels[0] if len(held.levels) > 1 else None
                yield {
                    "kind": kind,
                    "lower_level": lower_level,
                    "upper_level": held.levels[-1],
                    **row_of(held),
                }


TABLES = (
    records_table("labels", LabelScores, lambda result: result.per_label),
    ranges,
    records_table(
        "teamwork", Teamwork, lambda result: result.items.teamwork if result.items else [], lists=["members"]
    ),
    records_table("solved_apart", SolvedApart, lambda result: result.items.apart if result.items else []),
)
