"""Finds whether a few of the engine's rows carry much of a score, which a plain sample would miss."""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals as nw

from reportgen.inputs.engines.lazy_table import LazyTable, largest_of

_HUGE = 1e50
"""Stands for infinity, and can be cubed."""


@dataclass(frozen=True, eq=False)
class Amounts:
    """The places of the columns of numbers that scores add up."""

    truths: Sequence[int]
    predicted: Sequence[int]
    """Each is in the unit of the truth."""
    others: Sequence[int]
    """Scores and marks."""
    weights: Sequence[int]
    are_errors_relative: bool


@dataclass(frozen=True, eq=False)
class Shares:
    """Each row's share of a sum over the whole table."""

    of_row: nw.Expr
    largest: float


def shares_in(table: LazyTable, amounts: Amounts) -> list[Shares]:
    """Returns the rows' shares of the squared errors, values and weights. That takes one query."""
    squares = {f"square{k}": square for k, square in enumerate(_squares(table, amounts))}
    if not squares:
        return []
    totals = {name: nw.col(name).sum() for name in squares}
    largest = {f"largest_{name}": nw.col(name).max() for name in squares}
    found = table.fetch(table.frame.select(**squares).select(**totals, **largest)).iloc[0]
    shares = []
    for name, square in squares.items():
        # The last digits of a sum depend on the engine's threads, and must not change the sample.
        if total := float(f"{found[name]:.2g}"):
            shares.append(Shares(square / total, found[f"largest_{name}"] / total))
    return shares


def _squares(table: LazyTable, amounts: Amounts) -> list[nw.Expr]:
    """Returns each row's part of several sums of squares, as the user's weights count it."""
    truths, predicted, others, weights = (
        [table.number_at(place) for place in places if _holds_numbers(table, place)]
        for places in (amounts.truths, amounts.predicted, amounts.others, amounts.weights)
    )
    sizes = [_size(truth - prediction) for truth in truths[:1] for prediction in predicted]
    if amounts.are_errors_relative and truths:
        sizes += [_size(size / nw.when(truths[0] != 0).then(truths[0])) for size in sizes]
    if values := [*truths, *predicted, *others]:
        sizes.append(largest_of([_size(value) for value in values]))
    squares = [size * size for size in sizes]
    for weight in map(_size, weights):
        squares = [*(square * weight for square in squares), weight * weight]
    return squares


def _size(numbers: nw.Expr) -> nw.Expr:
    """Returns finite sizes, with zero for a gap."""
    return numbers.abs().fill_nan(None).fill_null(0.0).clip(0.0, _HUGE)


def _holds_numbers(table: LazyTable, place: int) -> bool:
    kind = table.type_at(place)
    return kind.is_numeric() or (kind == nw.String and table.top.column_at(place).parsed.is_bad.mean() < 0.5)
