"""The signs of a broken feed, read from two summaries of one column.

A population moves by degrees. So each sign needs a change that is abrupt in its kind and its size, as well as
far beyond chance.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import xlogy

from reportgen.inputs.names import loose_key, number_in
from reportgen.result.breaks import Break, BreakKind, ColumnSummary
from reportgen.stats.arrays import Floats

_BEYOND_CHANCE = 20
"""This chi-square has a chance of 8 in a million, which allows for hundreds of columns and slices."""
NEARLY_ALL = 0.98
_RARE, _COMMON, _MOSTLY = 0.02, 0.05, 0.9
_SPIKE = 3
"""A pile has gained this many times as much as any other value."""
_FEWEST_IN_A_PILED_SLICE = 200
"""In a smaller slice one batch of like cases, such as a group's booking, can make a pile."""
_UNEVEN_SCALING = 0.3
"""The logarithms of the quartiles' ratios may differ by this share of their size."""
BEYOND_A_SEASON = 8
"""Prices and lead times can change by a smaller factor than this from summer to winter."""
_MOVED_FACTOR, _MOVED_SHARE = 1.25, 0.15
_SIMILAR = 2
"""A renamed category keeps its share to within this factor."""
_LONG_SPELL = 0.5
"""A column may be constant without a break if it once was for this share of today's span of time."""


@dataclass(frozen=True)
class Limits:
    """How large a change must be. Those for slices are higher, since slices are many and vary more."""

    varied: float
    """A column can become constant if the value had at most this share."""
    more_gaps: float
    pile: float
    """A value that was not common is a pile from this gain in its share."""
    new_pile: float
    """From this share, a number is a pile if it was twenty times rarer before."""
    factor: float


OVERALL = Limits(varied=0.97, more_gaps=0.15, pile=0.3, new_pile=0.05, factor=1.9)
IN_A_SLICE = Limits(varied=0.7, more_gaps=0.6, pile=0.6, new_pile=0.5, factor=BEYOND_A_SEASON)


@dataclass(frozen=True)
class Pair:
    """One column, or one slice of it, before and now."""

    before: ColumnSummary
    now: ColumnSummary
    against: str
    independence: float
    """A row is worth this share of an independent one."""

    @classmethod
    def of(cls, before: ColumnSummary, now: ColumnSummary, against: str, independence: float) -> "Pair":
        """Returns the pair with each share that hides a few rows at the end that shows the least change."""
        if before.gaps_within:
            before = before.model_copy(update={"gaps": before.gaps_within[1]})
        if now.gaps_within:
            now = now.model_copy(update={"gaps": now.gaps_within[0]})
        if now.commonest_at_least:
            now = now.model_copy(update={"commonest": dict.fromkeys(now.commonest, now.commonest_at_least)})
        return cls(before, now, against, independence)

    def sign(self) -> Break | None:
        """Returns the first sign of a break, if there is one. Its `share` is of the pair's own rows."""
        return self._empty() or self._constant() or self._rescaled() or self._renamed() or self._piled()

    @property
    def _limits(self) -> Limits:
        return IN_A_SLICE if self.now.slice else OVERALL

    def _empty(self) -> Break | None:
        before, now = self.before.gaps, self.now.gaps
        has_emptied = now >= NEARLY_ALL and before <= self._limits.varied
        has_leapt = now - before >= self._limits.more_gaps and now * (1 - before) >= 10 * before * (1 - now)
        if (has_emptied or has_leapt) and self._differ(before, now, of_known_rows=False):
            return self._break("empty", before, now, share=now - before)
        return None

    def _constant(self) -> Break | None:
        value, now = max(self.now.commonest.items(), key=lambda item: item[1], default=("", 0.0))
        if now < NEARLY_ALL or not self._varied_before():
            return None
        before = share_of(value, self.before)
        # A value that filled most rows must now fill them all.
        if (before > IN_A_SLICE.varied and now < 1) or not self._differ(before, now):
            return None
        was_a_kind = self._was_discrete() and before >= _COMMON and _key(value) in _shares(self.before)
        if was_a_kind and self.now.slice and _key(value) != "0":
            return None  # two columns may come to go together, as when a region keeps only one of its plans
        found = self._break("constant", before, now, share=now - before, value=value)
        return found.model_copy(update={"may_be_population": was_a_kind and not self.now.slice})

    def _piled(self) -> Break | None:
        gains = {value: now - share_of(value, self.before) for value, now in self.now.commonest.items()}
        if not gains or not self._varied_before():
            return None
        value, *others = sorted(gains, key=lambda value: -gains[value])
        before, now = share_of(value, self.before), self.now.commonest[value]
        if any(_SPIKE * gains[other] > gains[value] for other in others) or not self._differ(before, now):
            return None
        if self.now.slice and self.now.rows < _FEWEST_IN_A_PILED_SLICE and _key(value) != "0":
            return None
        if self._was_discrete():  # one kind of case may well grow, but a rare one seldom takes over
            has_leapt = before <= _COMMON and now - before >= IN_A_SLICE.pile
        else:
            has_leapt = now - before >= self._limits.pile and now >= _SPIKE * before
        is_new_number = not self.before.is_category and now >= max(self._limits.new_pile, 20 * before)
        is_pile = has_leapt or is_new_number
        return self._break("piled", before, now, share=now - before, value=value) if is_pile else None

    def _rescaled(self) -> Break | None:
        before, now = self.before, self.now
        if not (before.quartiles and now.quartiles) or abs(before.negative - now.negative) > 0.15:
            return None
        ratios = np.log(now.quartiles) - np.log(before.quartiles)
        size = abs(ratios[1])
        if size < math.log(self._limits.factor) or np.ptp(ratios) > _UNEVEN_SCALING * size:
            return None
        # In other units, the values that are common now would not have been common before.
        earlier, later = _shares(before), _shares(now)
        nonzero = [1 - shares.pop("0", 0) for shares in (earlier, later)]
        if sum(share for key, share in later.items() if earlier.get(key, 0) >= _RARE) > nonzero[1] / 2:
            return None
        # The standard error of a median is about 0.93 interquartile ranges over the root of the rows.
        spread = 0.93 * math.log(before.quartiles[2] / before.quartiles[0])
        rows = np.maximum(self._rows(of_known_rows=True) * nonzero, 1)
        if size**2 < _BEYOND_CHANCE * spread**2 * (1 / rows).sum() or not self._varied_before():
            return None
        return self._break("rescaled", before.quartiles[1], now.quartiles[1], share=nonzero[1])

    def _renamed(self) -> Break | None:
        if self.now.slice or not (self.before.is_category and self.now.is_category and self._varied_before()):
            return None
        gone, come = _only_in(self.before, self.now), _only_in(self.now, self.before)
        if not (gone and come) or (self.before.quartiles and len(gone) + len(come) > 2):
            return None  # numbers such as months or prices move on, several at a time
        for old, before in gone.items():
            new = min(come, key=lambda value: abs(math.log(come[value] / before)))
            is_similar = 1 / _SIMILAR <= come[new] / before <= _SIMILAR
            if is_similar and self._differ(before, 0) and self._differ(0, come[new]):
                found = self._break("renamed", before, come[new], share=sum(come.values()), value=new)
                return found.model_copy(update={"old_value": old})
        return None

    def _was_discrete(self) -> bool:
        """Returns whether the column held categories, or only a few numbers, as a household's size does."""
        return self.before.is_category or sum(self.before.commonest.values()) >= _MOSTLY

    def _varied_before(self) -> bool:
        """Returns whether the column had values, and not nearly always the same one."""
        before = self.before
        largest = before.commonest_at_least or max([before.others_at_most, *before.commonest.values()])
        return 0 < largest <= self._limits.varied

    def _rows(self, *, of_known_rows: bool) -> Floats:
        """Returns how many independent rows each side is worth: all its rows, or those with a value."""
        rows = [side.rows * (1 - side.gaps * of_known_rows) for side in (self.before, self.now)]
        return np.asarray(np.maximum(self.independence * np.array(rows), 1))

    def _differ(self, before: float, now: float, *, of_known_rows: bool = True) -> bool:
        """Returns whether two shares differ far beyond chance, by the G-test."""
        rows = self._rows(of_known_rows=of_known_rows)
        counts = np.array([[before, now], [1 - before, 1 - now]]).clip(0) * rows
        expected = np.outer(counts.sum(axis=1), rows / rows.sum())
        return bool(2 * xlogy(counts, counts / np.maximum(expected, 1e-300)).sum() >= _BEYOND_CHANCE)

    def _break(
        self, kind: BreakKind, before: float, now: float, *, share: float, value: str | None = None
    ) -> Break:
        hides_rows = self.now.gaps_within if kind == "empty" else self.now.commonest_at_least
        return Break(
            column=self.now.column,
            kind=kind,
            slice=self.now.slice,
            value=value,
            before=before,
            now=now,
            now_is_least=kind != "rescaled" and hides_rows is not None,
            share=share,
            against=self.against,
        )


def has_moved(before: ColumnSummary, now: ColumnSummary) -> bool:
    """Returns whether the column's typical size, or the share of one of its values, has plainly changed."""
    if before.quartiles and now.quartiles:
        return abs(math.log(now.quartiles[1] / before.quartiles[1])) >= math.log(_MOVED_FACTOR)
    return any(share - share_of(value, before) >= _MOVED_SHARE for value, share in now.commonest.items())


def had_a_spell_of(value: str, before: ColumnSummary, now: ColumnSummary) -> bool:
    """Returns whether the value once filled the column for a spell that is long beside today's rows."""
    lengths = [length for other, length in before.spells.items() if _key(other) == _key(value)]
    return now.span is not None and any(length >= _LONG_SPELL * now.span for length in lengths)


@lru_cache(maxsize=4096)  # each value is looked up in hundreds of summaries
def _key(value: str) -> str:
    """Returns what tells values apart to a model: `True` and `1.0` are one, but `web` and `Web` are two."""
    key = loose_key(value)
    return value if number_in(key) is None else key


def _shares(summary: ColumnSummary) -> dict[str, float]:
    """Returns the shares of the commonest values, by their keys."""
    return {_key(value): share for value, share in summary.commonest.items()}


def share_of(value: str, summary: ColumnSummary) -> float:
    """Returns the value's share, or the most that it can be if the value is not among the commonest."""
    return _shares(summary).get(_key(value), summary.others_at_most)


def _only_in(summary: ColumnSummary, other: ColumnSummary) -> dict[str, float]:
    """Returns the values that are not rare in one summary, and at most a third as common in the other."""
    listed = _shares(other)
    least = max(_RARE, _SPIKE * other.others_at_most)
    return {
        value: share
        for value, share in summary.commonest.items()
        if share >= least and _key(value) not in listed
    }
