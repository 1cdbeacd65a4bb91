"""Leaves out the rows that cannot be audited, and counts them by reason."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.labels import rows_with
from reportgen.inputs.names import quote
from reportgen.inputs.numbers import GAP_WORDS
from reportgen.inputs.readers.table import Dropped
from reportgen.result.data import DropReason
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.wording import _, listed, quoted


@dataclass(frozen=True, eq=False)
class KeptRows:
    """The truth and the models' columns in the rows that remain."""

    truth: Column
    models: list[Outputs]
    """They have values only for the scored rows, which come last."""
    positions: Ints
    """Where each row was before any was left out."""
    unscored: int = 0
    """How many of the first rows only train."""
    times: Floats | None = None
    """How many rows each row stands for, under a large `--count`. It is indexed by `positions`."""
    shares: Floats | None = None
    """Each row's share of the whole table, in an engine's sample with weights. It is indexed likewise."""
    dropped: tuple[Dropped, ...] = ()

    @property
    def scored(self) -> Ints:
        """The positions of the rows that are scored."""
        return self.positions[self.unscored :]

    def count(self, positions: Ints) -> int:
        """Returns how many rows those at these positions stand for."""
        return len(positions) if self.times is None else round(self.times[positions].sum())

    def without(self, is_out: Bools, reason: DropReason, words: str) -> "KeptRows":
        """Returns the rows that are not marked. `words` give the reason as the report will."""
        if not is_out.any():
            return self
        out = self.positions[is_out]
        share = None if self.shares is None else float(self.shares[out].sum())
        dropped = (*self.dropped, Dropped(reason, words, self.count(out), share))
        rows = np.flatnonzero(~is_out)
        scored = rows[rows >= self.unscored] - self.unscored
        unscored = len(rows) - len(scored)
        if not len(scored) or (self.unscored and not unscored):
            reasons = ", ".join(f"{part.words} ({part.rows:,})" for part in dropped)
            raise InputError(
                f"No rows are left, for these reasons: {reasons}. Check that the right columns are named."
            )
        return replace(
            self,
            truth=self.truth.take(rows),
            models=[model.take(scored) for model in self.models],
            positions=self.positions[rows],
            unscored=unscored,
            dropped=dropped,
        )


def weighted_rows(
    truth: Column,
    models: Sequence[Outputs],
    weightless: Bools | None = None,
    unscored: int = 0,
    times: Floats | None = None,
) -> KeptRows:
    """Returns all rows but the `weightless`. The first `unscored` only train; the models cover the rest."""
    rows = KeptRows(truth, list(models), np.arange(len(truth)), unscored, times)
    if weightless is None:
        return rows
    return rows.without(np.append(np.zeros(unscored, bool), weightless), "zero weight", _("a weight of zero"))


def without_truths_of(rows: KeptRows, labels: Sequence[Any], is_pending: Bools | None = None) -> KeptRows:
    """Returns the rows without those whose truth is one of the labels of `--drop-truth`.

    `is_pending` marks, by position, rows that stay although a label spells their gap, as NA may.
    """
    for label in labels:
        is_out = rows_with(rows.truth, label)
        if is_pending is not None:
            is_out &= ~is_pending[rows.positions]
        rows = rows.without(is_out, "as asked", _("a truth of {label}, as asked", label=quote(label)))
    return rows


def without_unpredicted(rows: KeptRows, known_truths: Column, *, names_models: bool) -> KeptRows:
    """Returns the rows that every model predicts, so that all models are compared on the same rows."""
    gaps = {model.name: _lacks_prediction(model, known_truths) for model in rows.models}
    lacking = [name for name, is_gap in gaps.items() if is_gap.any()]
    if lacking:
        words = _("no prediction")
        if names_models:
            words = _("no prediction from {models}", models=listed(map(quoted, lacking), 5))
        is_out = np.append(np.zeros(rows.unscored, bool), np.any(list(gaps.values()), axis=0))
        rows = rows.without(is_out, "no prediction", words)
    if len(rows.scored) < 2:
        raise InputError("Only one row has a truth and a prediction. An interval needs more rows.")
    return rows


def _lacks_prediction(model: Outputs, known_truths: Column) -> Bools:
    """Returns which rows have a gap. NA among labels is one, unless the truth has a class of that name."""
    is_gap = np.zeros(len(model.columns[0]), dtype=bool)
    for column in model.scores:
        is_gap |= np.isnan(column.numbers())
    if model.pred is None:
        return is_gap
    is_gap |= model.pred.gaps()
    if not model.pred.is_typed:
        text = model.pred.text
        for word in text[text.isin(GAP_WORDS)].unique():
            if not len(known_truths) or not rows_with(known_truths, word).any():
                is_gap |= (text == word).to_numpy(dtype=bool)
    return is_gap
