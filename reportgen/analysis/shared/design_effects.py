"""How many independent rows a run's rows are worth, where they come in clusters.

Blocks of time are not allowed for: they are too few, and a real drift is what they would hide.
"""

from collections.abc import Sequence

import numpy as np

from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.quantiles import critical, student
from reportgen.stats.resampling.bootstrap import Bootstrap

_FEWEST_CLUSTERS = 5
"""Fewer cannot show how alike their rows are, so each counts as one row."""
_TAIL = 0.025


def _has_clusters(bootstrap: Bootstrap) -> bool:
    return bootstrap.design.unit == "clusters" and bootstrap.design.codes is not None


def rows_for_shares(bootstrap: Bootstrap, bins: Ints) -> float:
    """Returns how many independent rows the shares of these bins rest on, given each row's bin.

    The design effects of a table are the eigenvalues of Rao and Scott (1981). Each is weighted by its own
    size, since a few large ones decide the far tail of the chi-square.
    """
    design = bootstrap.design
    if not _has_clusters(bootstrap):
        return bootstrap.effective_rows
    from scipy.sparse import csr_array  # only clusters need it, and it is slow to import

    weight = np.ones(design.rows) if design.weight is None else design.weight
    table = csr_array((weight / weight.sum(), (design.codes, np.unique(bins, return_inverse=True)[1])))
    shares, sizes = table.sum(axis=0), table.sum(axis=1)
    if len(shares) < 2:
        return bootstrap.effective_units
    # The sum over the clusters of (counts − size × shares)², without making the sparse table dense.
    crossed = np.outer(table.T @ sizes, shares)
    covariance = (table.T @ table).toarray() - crossed - crossed.T + sizes @ sizes * np.outer(shares, shares)
    scaled = covariance / np.sqrt(np.outer(shares, shares))
    return _rows(bootstrap, float((scaled**2).sum() / max(np.trace(scaled), 1e-300)))


def rows_for_means(bootstrap: Bootstrap, series: Sequence[Floats]) -> float:
    """Returns how many independent rows the least certain mean rests on. Each series is standardised."""
    design = bootstrap.design
    if not _has_clusters(bootstrap):
        return bootstrap.effective_rows
    assert design.codes is not None
    weight = np.ones(design.rows) if design.weight is None else design.weight
    sums = [np.bincount(design.codes, values * weight / weight.sum()) for values in series]
    return _rows(bootstrap, max(float(each @ each) for each in sums))


def _rows(bootstrap: Bootstrap, variance: float) -> float:
    """Returns the independent rows whose standardised mean has this variance: from one a cluster to all."""
    clusters = bootstrap.effective_units
    if clusters < _FEWEST_CLUSTERS:
        return clusters
    # The variance is itself estimated, from only so many clusters.
    doubt = clusters / (clusters - 1) * (student(_TAIL, round(clusters) - 1) / critical(_TAIL)) ** 2
    return min(max(1 / max(variance * float(doubt), 1e-300), clusters), bootstrap.effective_rows)


def rows_at(bootstrap: Bootstrap, correlation: float | None) -> float:
    """Returns the independent rows if two rows of one cluster correlate so much; None stands for 1."""
    if not _has_clusters(bootstrap):
        return bootstrap.effective_rows
    design_effect = 1 + (bootstrap.rows_per_unit - 1) * (1 if correlation is None else correlation)
    return bootstrap.effective_rows / design_effect


def correlation_at(bootstrap: Bootstrap, rows: float) -> float | None:
    """Returns the correlation within clusters that leaves so many independent rows; None without any."""
    if not _has_clusters(bootstrap) or bootstrap.rows_per_unit <= 1:
        return None
    return (bootstrap.effective_rows / rows - 1) / (bootstrap.rows_per_unit - 1)
