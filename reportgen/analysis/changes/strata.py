"""How the outcomes went within the bins of a watched column, and what that implies once the column has moved.

A model's errors can depend on its inputs as well as on its output. Reweighting the earlier rows by such a
column, which is post-stratification, gives the score to expect of the same model on today's cases.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from reportgen.analysis.changes.implied import Implied, implied_by
from reportgen.analysis.changes.relation import groups_of, has_curve, relation_of, surprises
from reportgen.analysis.shared.distributions import Values, bins_of
from reportgen.analysis.shared.histograms import quantiles, round_off
from reportgen.analysis.shared.scoring import rows_of_each
from reportgen.inputs.names import name_key
from reportgen.metrics.errors import residuals
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.changes import Profile, Relation, Strata, Stratum
from reportgen.result.drift import DRIFT_ERROR_RATE, Distribution
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.threads import map_columns

_MOST_COLUMNS, _MOST_STRATA = 6, 15
_FEWEST_ROWS, _FEWEST_ROWS_PER_CLASS = 50, 15
_SCORE_GROUPS, _CELLS = 15, 80
"""A stratum's curve rests on so many groups, and today's outputs in it are cut into about so many bands."""
_TAILS = (0.01, 0.03)
_FEWEST_FOR_A_TREND = 4
_LEAST_SHIFT = 0.02
"""A column is allowed for from this chi-square distance between its shares, which is about its PSI."""


def strata_of(
    model: Predictions,
    bootstrap: Bootstrap,
    whole: Relation,
    watched: Mapping[str, Values],
    distributions: Sequence[Distribution],
) -> list[Strata]:
    """Returns the strata of the few columns on which the outcomes depend most, given the predictions."""
    if not distributions:
        return []
    design, group = bootstrap.design, groups_of(model, bootstrap.design)[0]
    weight = np.ones(len(model)) if design.weight is None else design.weight
    surprise = surprises(model, group, weight)
    weighted = [weight * values for values in surprise]
    fewest = max(_FEWEST_ROWS, _FEWEST_ROWS_PER_CLASS * model.n_classes)

    def divided(bins: Distribution) -> tuple[Ints, Ints, Floats, Floats]:
        """Returns each bin's stratum, each row's bin, and each stratum's share and mean surprises."""
        codes, width = bins_of(bins, watched[bins.column]), len(bins.shares)
        rows = np.bincount(codes, minlength=width)
        of_bin = _strata_of_bins(
            rows if design.known_times is None else design.known_counts(codes, width), fewest
        )
        of_bin[rows == 0] = -1  # an empty bin is in no stratum
        by_bin = [rows if design.weight is None else np.bincount(codes, weight, width)]
        by_bin += [np.bincount(codes, values, width) for values in weighted]
        mass, *sums = (np.bincount(of_bin[rows > 0], each[rows > 0]) for each in by_bin)
        return of_bin, codes, mass / mass.sum(), np.column_stack(sums) / mass[:, None]

    def dependence(bins: Distribution) -> float:
        """Returns the share of the surprises' variance that lies between the strata, less that of chance."""
        _of_bin, _codes, shares, means = divided(bins)
        by_chance = len(surprise) * (len(shares) - 1) / sum(whole.rows)
        return float(shares @ (means**2).sum(axis=1) - by_chance) if len(shares) > 1 else -np.inf

    def in_strata(coarse: Distribution) -> Strata:
        """Returns the column's strata, which are none if it cannot be divided."""
        bins = _with_edges(coarse, _finer_tails(coarse, watched[coarse.column], design.times, fewest))
        of_bin, codes, shares, means = divided(bins)
        members = rows_of_each(of_bin.take(codes), len(shares))
        numbers = None if model.n_classes else _numbers_of(bins, watched[coarse.column])
        strata = [
            Stratum(
                bins=np.flatnonzero(of_bin == code).tolist(),
                share=_short(shares[code]),
                surprises=[_short(mean) for mean in means[code]],
                relation=_within(whole, model, bootstrap, group, members[code]),
                centre=_centre(numbers, weight, members[code]) if (of_bin == code).sum() == 1 else None,
            )
            for code in range(len(shares) if len(shares) > 1 else 0)
        ]
        return Strata(column=bins.column, edges=bins.edges, strata=strata)

    strongest = np.argsort(-np.array(map_columns(dependence, distributions, len(model))), kind="stable")
    chosen = [distributions[place] for place in strongest[:_MOST_COLUMNS]]
    return [column for column in map_columns(in_strata, chosen, len(model)) if column.strata]


def _numbers_of(bins: Distribution, values: Values) -> Floats | None:
    """Returns the column's numbers, or None if its bins are not ranges of them."""
    return None if not bins.edges or values.dtype == "category" else np.asarray(values.to_numpy(float))


def _centre(numbers: Floats | None, weight: Floats | None, members: Ints) -> float | None:
    """Returns the mean of a stratum's numbers, or None if it has none or holds gaps."""
    if numbers is None or not len(members) or not np.isfinite(numbers[members]).all():
        return None
    return _short(np.average(numbers[members], weights=None if weight is None else weight[members]))


def _finer_tails(bins: Distribution, values: Values, times: Floats | None, fewest: int) -> list[float] | None:
    """Returns the edges with further ones in each tail, where a shift would move rows far within one bin."""
    if not bins.edges:
        return bins.edges
    numbers = values.to_numpy(float)
    is_known = np.isfinite(numbers)
    rows = is_known.sum() if times is None else times[is_known].sum()
    least = 1.2 * fewest / rows  # rounding the edge may cost the tail some of its rows
    tails = np.array([share for share in _TAILS if share >= least] or [least])
    if tails[0] > 0.06:
        return bins.edges
    cuts = quantiles(numbers[is_known], np.r_[tails, 1 - tails], None if times is None else times[is_known])
    rounded = {round_off(float(cut), float(np.ptp(cuts)) / 50) for cut in cuts}
    return sorted({*bins.edges, *(cut for cut in rounded if not bins.edges[0] <= cut <= bins.edges[-1])})


def _with_edges(bins: Distribution, edges: list[float] | None) -> Distribution:
    """Returns bins with these edges, to place rows in. Their shares are unknown."""
    return (
        bins
        if edges is None
        else bins.model_copy(update={"edges": edges, "shares": [None] * (len(edges) + 3)})
    )


def _strata_of_bins(rows: Ints, fewest: int) -> Ints:
    """Returns each bin's stratum.

    Small bins are pooled, and join the smallest stratum if they are still too few. So no row is left over,
    which could be found by subtraction.
    """
    largest_first = np.argsort(-rows, kind="stable")[:_MOST_STRATA]
    own = largest_first[rows[largest_first] >= fewest]
    has_pool = rows.sum() - rows[own].sum() >= fewest
    stratum = np.full(len(rows), max(len(own) - (not has_pool), 0))
    stratum[own] = np.arange(len(own))
    return np.asarray(stratum)


def _within(
    whole: Relation, model: Predictions, bootstrap: Bootstrap, group: Ints, members: Ints
) -> Relation:
    """Returns the relation on some of the rows. `group` is each row's group in the whole relation."""
    model, group = model.take(members), group[members]
    design = bootstrap.design.take(members)
    outcomes, rows = np.array(whole.outcomes), np.array(whole.rows)
    if not model.n_classes:
        # Groups of a few errors would be too noisy, so the whole relation is shifted and scaled.
        errors = residuals(model)
        seen = np.average([errors, np.abs(errors), errors**2], axis=1, weights=design.weight)
        usual = np.average(outcomes[group], axis=0, weights=design.weight)
        growth = np.divide(seen[1:], usual[1:], out=np.ones(2), where=usual[1:] > 0)
        lean = _line(np.array(whole.levels), group, errors - outcomes[group, 0], design.weight)
        outcomes = np.column_stack([outcomes[:, 0] + lean, outcomes[:, 1:] * growth])
        relation = whole
    else:
        part = relation_of(model, Bootstrap(design, bootstrap.plan), like=whole, score_groups=_SCORE_GROUPS)
        assert part is not None
        relation, rows = part, np.array(part.rows)
        if has_curve(model):  # groups by score have ten rows or more
            outcomes = np.array(part.outcomes)
        else:
            # A group of under ten rows takes the outcomes of the whole, and a nominal size.
            counts = design.known_counts(group, len(rows))
            is_small = counts < SMALLEST_GROUP
            outcomes = np.where(is_small[:, None], outcomes, part.outcomes)
            rows = np.where(is_small, np.where(counts > 0, SMALLEST_GROUP / 2, 0.5), rows)
    return _shortened(relation.model_copy(update={"outcomes": outcomes.tolist(), "rows": rows.tolist()}))


def _shortened(relation: Relation) -> Relation:
    """Returns the relation with the few digits that are worth storing."""
    figures = {
        "outcomes": [list(map(_short, each)) for each in relation.outcomes],
        "rows": list(map(_short, relation.rows)),
        "of_classes": list(map(_shortened, relation.of_classes)),
    }
    return relation.model_copy(update=figures)


def _line(levels: Floats, group: Ints, values: Floats, weight: Floats | None) -> Floats:
    """Returns the least-squares line of the values on their groups' levels, at each level."""
    distances = levels - np.average(levels[group], weights=weight)
    spread = np.average(distances[group] ** 2, weights=weight)
    has_slope = np.ptp(levels[group]) > 0 and spread > 0
    slope = np.average(distances[group] * values, weights=weight) / spread if has_slope else 0
    # Beyond the levels that these rows have, the line is flat.
    within = distances.clip(distances[group].min(), distances[group].max())
    return np.asarray(np.average(values, weights=weight) + slope * within)


def _short(number: float) -> float:
    """Returns the number with the few digits that are worth storing."""
    return float(f"{number:.5g}")


@dataclass(frozen=True, eq=False)
class Shift:
    """Today's rows in the strata of one column of an earlier run."""

    column: str
    """This is today's name for it."""
    whole: Relation
    strata: Sequence[Stratum]
    of_row: Ints
    """A row in a bin that was empty before has the code after the last stratum's."""
    shares: Floats
    """Today's share of each stratum, and last that of the rows in none."""
    rows: float
    """Today's rows are worth this many independent ones."""
    centres: Sequence[float | None]
    """Today's mean of the column in each stratum that has an earlier one."""

    @property
    def _before(self) -> Floats:
        return np.array([stratum.share for stratum in self.strata])

    @property
    def _moves(self) -> Floats:
        """Each stratum's gain. Rows in none are taken to be like the earlier rows as a whole."""
        return np.asarray(self.shares[:-1] - self._before * (1 - self.shares[-1]))

    @property
    def _distance(self) -> float:
        return float((self._moves**2 / self._before).sum())

    @property
    def is_clear(self) -> bool:
        """Whether the column has moved beyond chance, and far enough to be worth allowing for."""
        scale = 1 / self.rows + 1 / sum(self.whole.rows)
        is_real = chdtrc(len(self.strata) - 1, self._distance / scale) < DRIFT_ERROR_RATE
        return bool(is_real and self._distance >= _LEAST_SHIFT)

    @property
    def effect(self) -> float:
        """The square of the shift's effect on the outcomes, less what chance gives it."""
        effects = self._moves @ np.array([stratum.surprises for stratum in self.strata])
        return float(effects @ effects - len(effects) * self._distance / sum(self.whole.rows))

    def _relative_margin(self) -> float:
        """Returns how much less sure a mean squared error is, for its size, once the strata are reweighted.

        A stratum's standard deviation is taken to grow as its mean does, so the hard strata count for most.
        """
        squares = np.array(
            [np.average(np.array(s.relation.outcomes)[:, 2], weights=s.relation.rows) for s in self.strata]
        )
        before, now = self._before, self._before + self._moves
        if not (now @ squares and before @ squares):
            return 1.0
        variances = [(shares**2 / before) @ squares**2 / (shares @ squares) ** 2 for shares in (before, now)]
        return float(np.sqrt(max(variances[1] / variances[0], 1 + self._distance)))

    def _relations(self) -> list[Relation]:
        """Returns each stratum's relation, at the place within its range where today's rows lie.

        A number that has moved has also moved within each range, most of all in a tail. The errors' sizes
        are taken to follow their trend across the ranges, but no further than halfway to the next centre.
        """
        relations = [stratum.relation for stratum in self.strata]
        codes = [code for code, stratum in enumerate(self.strata) if stratum.centre is not None]
        sizes = np.array(
            [np.average(relations[code].outcomes, axis=0, weights=relations[code].rows)[1:] for code in codes]
        )
        centres = np.array([self.strata[code].centre for code in codes], dtype=float)
        if len(set(centres)) < _FEWEST_FOR_A_TREND or not (sizes > 0).all():
            return relations
        slopes = np.polyfit(centres - centres.mean(), np.log(sizes), 1, w=np.sqrt(self._before[codes]))[0]
        for code, centre in zip(codes, centres, strict=True):
            if (now := self.centres[code]) is not None:
                reach = np.sort(np.abs(centres - centre))[1] / 2
                growth = np.exp(slopes * np.clip(now - centre, -reach, reach))
                outcomes = np.array(relations[code].outcomes) * np.r_[1, growth]
                relations[code] = relations[code].model_copy(update={"outcomes": outcomes.tolist()})
        return relations

    def implied(self, model: Predictions, bootstrap: Bootstrap, *, by_truth: bool) -> Implied | None:
        """Returns the outcomes that each stratum implies for its rows of today, as one table."""
        relations = [*self._relations(), self.whole]
        parts = []
        for code in np.flatnonzero(self.shares):
            members = np.flatnonzero(self.of_row == code)
            of_members = Bootstrap(bootstrap.design.take(members), bootstrap.plan)
            part = implied_by(
                relations[code],
                model.take(members),
                of_members,
                by_truth=by_truth,
                cells=_CELLS,
                stream=int(code) + 1,
            )
            if part is None:
                return None
            parts.append(part)
        return self._as_one(parts, bootstrap)

    def _as_one(self, parts: Sequence[Implied], bootstrap: Bootstrap) -> Implied:
        """Returns the tables of the strata that have rows today as one, each at today's share."""
        weighted = list(zip(parts, self.shares[self.shares > 0], strict=True))
        drawn = [part.drawn * share for part, share in weighted if part.drawn is not None]
        by_class = zip(*(part.of_classes for part in parts), strict=True)
        return Implied(
            _joined([part.table for part in parts]),
            np.concatenate([part.shares * share for part, share in weighted]),
            np.concatenate(drawn, axis=1) if drawn else None,
            bootstrap,
            self.whole.correlation,
            reweighting=float(np.sqrt(1 + self._distance)) if drawn else self._relative_margin(),
            of_classes=[self._as_one(of_class, bootstrap) for of_class in by_class],
            own_scores=self.whole.own_scores,
        )


def _joined(tables: Sequence[Predictions]) -> Predictions:
    """Returns the tables end to end."""
    first = tables[0]
    return replace(
        first,
        truth=np.concatenate([table.truth for table in tables]),
        pred=None if first.pred is None else np.concatenate([np.asarray(table.pred) for table in tables]),
        score=None if first.score is None else np.concatenate([np.asarray(table.score) for table in tables]),
    )


def shifts_since(profile: Profile, watched: Mapping[str, Values], bootstrap: Bootstrap) -> Iterator[Shift]:
    """Yields today's rows in the strata of each column that both runs have."""
    names = {name_key(name): name for name in watched}
    distributions = {bins.column: bins for bins in profile.watched}
    for kept in profile.strata:
        name = names.get(name_key(kept.column))
        if name is None or profile.relation is None:
            continue
        bins = _with_edges(distributions[kept.column], kept.edges)
        of_bin = np.full(len(bins.shares), len(kept.strata))
        for code, stratum in enumerate(kept.strata):
            of_bin[stratum.bins] = code
        of_row = of_bin[bins_of(bins, watched[name])]
        mass = np.bincount(of_row, bootstrap.design.weight, len(kept.strata) + 1)
        numbers = _numbers_of(bins, watched[name])
        centres = [
            None
            if stratum.centre is None
            else _centre(numbers, bootstrap.design.weight, np.flatnonzero(of_row == code))
            for code, stratum in enumerate(kept.strata)
        ]
        shares = mass / mass.sum()
        yield Shift(name, profile.relation, kept.strata, of_row, shares, bootstrap.effective_rows, centres)
