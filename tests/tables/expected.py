"""What each table of the HTML should hold, taken straight from the result's records.

A function gives the rows of all the tables of one name in one section. A row lists its first cells, as
`printed.shows` compares them. A dictionary picks rows by their headings, and gives the cell or cells after.
A topic can give its own in a file of its own; see `of_topics`.
"""

from reportgen.render.frame.standards import asked_for
from reportgen.render.page_one.page import page_one
from reportgen.render.sections.changes import telling_changes
from reportgen.render.sections.drift import moved
from reportgen.render.sections.performance.scores import further_rows

EXPECTED = {}
RATES = ("recall_gap", "false_positive_gap", "precision_gap")
LOSSES = ("squared", "zero_one", "brier", "log")


class Derived(float):
    """A figure that the page works out from others, so that no tidy table need hold it."""


def rows_of(section, names):
    return lambda function: EXPECTED.setdefault((section, names), function)


def label(result, metric):
    return result.metric(metric).label


def one(records, **fields):
    return next((r for r in records if all(getattr(r, name) == x for name, x in fields.items())), None)


def rivals(result):
    return [model.name for model in result.models if model.name != result.reviewed]


def reviewed_estimates(result):
    return [e for e in result.estimates if e.model == result.reviewed and e.slice is None]


@rows_of("page-one", "scores")
def main_scores(result):
    """Page one chooses among the metrics, and always has the headline."""
    headline = result.estimate(result.headline.name)
    return {result.headline.label: [headline.value, headline.ends]}


@rows_of("page-one", "ranking")
def leaders(result):
    return [[..., ranked.model, ..., "yes" if ranked.could_be_best else "no"] for ranked in result.ranking]


@rows_of("performance_details", "scores")
def scores(result):
    for e in reviewed_estimates(result):
        baseline = result.baseline(e.metric)
        is_described_in_figures = baseline and any(map(str.isdigit, baseline.description))
        yield [
            label(result, e.metric),
            e.value,
            e.ends,
            ... if is_described_in_figures else baseline and baseline.value,
        ]


@rows_of("performance", "scores")
def further_scores(result):
    """Which scores these are is tested with the layout."""
    further = [row.info.label for row in further_rows(result, page_one(result).headlines)]
    rows = {row[0]: row for row in scores(result)}
    return [rows[name] for name in further]


def confusion(result):
    matrix = result.classification.confusion
    return [[name, *counts] for name, counts in zip(matrix.labels, matrix.counts, strict=True)]


rows_of("performance", "confusion")(confusion)
rows_of("performance_details", "confusion")(confusion)


@rows_of("performance", "classes")
def classes(result):
    return [[c.label, c.n, c.recall, ..., c.precision] for c in result.classification.per_class]


@rows_of("labels", "labels")
def labels(result):
    return [[c.label, c.n, c.precision, c.recall, c.auc, c.f1] for c in result.per_label]


@rows_of("ranges", "ranges")
def ranges(result):
    record = result.ranges
    return [
        [..., held.promised, held, held.width] for held in record.ranges + record.parts + record.quantiles
    ]


@rows_of("calibration", "calibration")
def calibration(result):
    c = result.calibration
    facts = {"Slope": c.slope, "Intercept": c.intercept, "ECE": c.ece, "ECE by chance": c.ece_floor_high}
    shares = {"Mean probability": c.mean_probability, "Share right": c.observed_share}
    return facts | ({"O/E": c.overall} if c.overall else shares)


@rows_of("thresholds_details", "cut_offs")
def cut_offs(result):
    for cut in result.thresholds.table:
        extras = [extra for extra in (cut.net_benefit, cut.cost) if extra]
        yield [cut.threshold, cut.flagged.value, cut.precision, cut.recall, *extras]


@rows_of("comparison", "ranking")
def ranking(result):
    return [[..., r.model, r, ..., "yes" if r.could_be_best else "no"] for r in result.ranking]


def on_the_headline(result):
    metric = result.headline.name
    others = sorted(
        rivals(result), key=lambda name: -result.headline.sign * result.estimate(metric, name).value
    )
    for name in (result.reviewed, *others):
        difference = one(result.comparisons, metric=metric, against=name)
        winner = difference and {"better": result.reviewed, "worse": name}.get(
            difference.outcome, "not clear"
        )
        yield [name, result.estimate(metric, name), ..., difference, winner or ...]


rows_of("comparison", "comparisons estimates")(on_the_headline)


@rows_of("comparison_details", "comparisons estimates")
def on_every_metric(result):
    headline_rows = list(on_the_headline(result))
    if len(result.ranking) > 2 or result.leader.from_refits:
        yield from headline_rows
    for name, *_cells in headline_rows[1:]:
        for c in result.comparisons:
            if c.against == name and c.metric != result.headline.name:
                yield [label(result, c.metric), result.estimate(c.metric, name), ..., c]


@rows_of("slices", "slice_calibration")
def slice_calibration(result):
    for s in result.slice_calibration:
        in_shares = s.events is None or result.data.censored
        sides = (s.observed, s.predicted) if in_shares else (s.events, s.expected_events)
        yield [s.slice.value, s.n, *sides, s]


@rows_of("slices", "slice_gaps estimates")
def slice_gaps(result):
    for gap in result.slice_gaps:
        if gap.metric == result.slice_gaps[0].metric:
            inside = one(result.estimates, model=result.reviewed, metric=gap.metric, slice=gap.slice)
            outcome = "not clear" if gap.outcome == "indistinguishable" else gap.outcome
            yield [gap.slice.value, gap.n, inside, ..., gap.expected, gap, outcome]


@rows_of("slices_details", "estimates")
def slice_details(result):
    """The audits of these tests have few enough metrics and rivals for one table of each."""
    sliced, tested = [e for e in result.estimates if e.slice], result.slice_gaps[0].metric
    metrics = [(result.reviewed, info.name) for info in result.metrics if info.name != tested]
    for columns in filter(None, (metrics, [(name, tested) for name in rivals(result)])):
        for part in dict.fromkeys(e.slice for e in sliced):
            cells = [one(sliced, model=model, metric=metric, slice=part) for model, metric in columns]
            yield [part.value, cells[0].n, *cells]


@rows_of("search", "found_slices")
def found_slices(result):
    return [[f.conditions[0].column, f.n, f, f.outside, f.expected] for f in result.found_slices]


@rows_of("fairness", "fairness")
def fairness(result):
    (column,) = result.protected
    ratios = [d for d in result.fairness if d.measure == "selection_ratio"]
    yield [column.reference, column.reference_rows, ratios[0].reference_rate]
    yield from ([d.group, d.n, d.rate, d] for d in ratios)
    gaps = [[one(result.fairness, group=d.group, measure=measure) for measure in RATES] for d in ratios]
    yield [column.reference, *(cell for gap in gaps[0] for cell in (gap.reference_rate.value, None))]
    for three in gaps:
        yield [three[0].group, *(cell for gap in three for cell in (gap.rate.value, gap))]


@rows_of("timeline", "timeline")
def timeline(result):
    return [[period.label, period.n, period] for period in result.timeline.periods]


@rows_of("changes", "changes")
def changes(result):
    for since in filter(None, (result.since_reference, result.since_last_run)):
        is_split = any(change.population is not None for change in since.changes)
        for c in telling_changes(result, since):
            yield [
                label(result, c.metric),
                c.before,
                c.now,
                c,
                *([c.population, c.model] if is_split else []),
            ]


@rows_of("changes", "expected")
def expected(result):
    return [[label(result, e.metric), e] for e in result.expected]


@rows_of("drift", "drift drift_bins")
def drift(result):
    return [[d.column, (d.psi, d.low, d.high), d.noise] for d in moved(result)]


@rows_of("drift_details", "drift")
def other_columns(result):
    return [[d.column, (d.psi, d.low, d.high), d.noise] for d in result.drift if d not in moved(result)]


@rows_of("folds", "folds")
def folds(result):
    scores = [s for s in result.folds.scores if s.metric == result.headline.name]
    return [[name, *(s.values[place] for s in scores)] for place, name in enumerate(result.folds.labels)]


@rows_of("stability", "bias_variance_curves")
def curves(result):
    points = [point for study in result.stability.recipes for curve in study.curves for point in curve.points]
    return [[p.label, p.total, p.bias, p.net_variance, p.score] for p in points]


@rows_of("stability_details", "decompositions")
def decompositions(result):
    known = sorted((d for d in result.decompositions if d.total), key=lambda d: LOSSES.index(d.loss))
    return [[d.model, d.total, d.bias, d.net_variance, d.variance] for d in known]


@rows_of("stability_details", "diversity_decompositions")
def diversity_decompositions(result):
    for d in result.diversity_decompositions:
        yield [d.model, ..., d.member_bias, d.member_variance, d.diversity, d.total]


@rows_of("stability_details", "savings")
def savings(result):
    for study in result.stability.recipes:
        flexible = [study.reference.over_total, *study.reference.over_bias] if study.reference else []
        over_refits = [] if study.is_bagged else study.bagging
        bagging = [study.bagging_over_one_fit] if study.bagging_over_one_fit else over_refits
        for s in filter(None, bagging + flexible):
            yield [..., ..., s.trivial, s.before, s.after, s.saved]


@rows_of("stability_details", "refits")
def refits(result):
    for study in result.stability.recipes:
        for r in (r for r in result.refits if r.model == study.model):
            cells = [
                r.apparent,
                r.point632,
                r.point632_plus,
                r.oob_mean,
                r.oob_range,
                r.bagged,
                r.holdout_mean,
            ]
            yield [label(result, r.metric), *cells, r.expected]


@rows_of("stability_details", "refit_comparisons")
def refit_comparisons(result):
    for c in result.stability.comparisons:
        yield [label(result, c.metric), c, ..., ..., c.win_share, c.spread_ratio]


@rows_of("stability_details", "recipes")
def recipes(result):
    return [[study.model, f"{study.made} made"] for study in result.stability.recipes]


@rows_of("leakage", "leakage")
def leakage(result):
    return [[f.column, f.score, ..., f.models[0]] for f in result.leakage.telling_features]


@rows_of("leakage", "shared_rows")
def shared_rows(result):
    shared = result.leakage.shared_rows
    identical = (shared.identical.value, *shared.identical.ends, shared.rows)
    return {"Same as a training row": identical, "By coincidence alone": shared.by_chance}


def overlaps(result):
    return sorted(result.error_overlap, key=lambda overlap: overlap.model != result.reviewed)


@rows_of("error_overlap_details", "diversity")
def diversity(result):
    """The first ensemble's facts."""
    o = overlaps(result)[0]
    return {
        "Effective members": o.effective_members,
        "Joint-error ratio": o.joint_error_interval or o.joint_error_ratio,
        "Mean correlation of errors": o.mean_correlation,
    }


@rows_of("error_overlap_details", "error_correlations")
def error_correlations(result):
    for matrix in (o.matrix for o in overlaps(result) if len(o.members) > 2):
        yield from ([..., *row[:place]] for place, row in enumerate(matrix.values) if place)


@rows_of("methods", "estimates fit_estimates comparisons refit_comparisons")
def methods(result):
    known = [e for e in reviewed_estimates(result) if e.value is not None]
    rows = {label(result, e.metric): e for e in known}
    for fit in result.fit_estimates:
        if fit.model == result.reviewed and fit.value is not None:
            rows[f"{label(result, fit.metric)} of one fit"] = fit
    return {name: [..., e.ends, e.percentile, e.bca] for name, e in rows.items()}


@rows_of("checks", "checks")
def checks(result):
    words = {
        "fired": "Finding",
        "explained": "Same cause",
        "undecided": "Undecided",
        "skipped": "Could not run",
    }
    for status, word in (words | {"passed": "Passed"}).items():
        yield from ([check.question, check.code, word] for check in result.checks if check.status == status)


@rows_of("data", "data_summary class_counts")
def data_summary(result):
    return {"Source": result.data.source, "Rows read": result.data.rows_read, "Rows scored": result.rows}


@rows_of("data", "class_counts")
def class_counts(result):
    return [[c.label, c.n, Derived(c.n / result.rows)] for c in result.data.classes]


@rows_of("review", "review")
def review(result):
    return {"Owner": result.review.owner, "Version": result.review.model_version}


@rows_of("review", "sign_off")
def sign_off(result):
    return [[role, None, None, None] for role in result.review.sign_off]


@rows_of("reproducibility", "reproducibility")
def reproducibility(result):
    return {"Data hash": result.provenance.data_hash}


@rows_of("standards", "standards")
def standards(result):
    return [[item.number, item.asks_for] for standard in asked_for(result) for item in standard.items]
