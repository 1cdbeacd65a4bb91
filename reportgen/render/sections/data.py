"""Shows which rows were read and scored, how their values are spread, and which models were given."""

from collections.abc import Iterator

from reportgen.render.charts.chart import Axis, Chart, Line, columns, extent, plot
from reportgen.render.charts.palette import MUTED
from reportgen.render.display import Display, PageOneOffer, Question, Section
from reportgen.render.shared.chart_wording import between, histogram_axis, in_units, open_ends
from reportgen.render.table import Row, columns_of, records_table, row_of, table
from reportgen.result.audit import Result
from reportgen.result.data import (
    CLASS_IMBALANCE,
    DEPENDENT_ROWS,
    FEW_ROWS,
    ROWS_DROPPED,
    ClassCount,
    DataSummary,
    ModelInfo,
    RepeatedId,
    units_in_words,
)
from reportgen.result.digits import number, percent
from reportgen.tasks import task_of
from reportgen.wording import N_, _, clip_middle, listed, n_, quoted, rows, sentences

_MOST_CLASSES_LISTED = 40
MOST_CLASS_BARS = 12
_MOST_MODELS, _MODELS_WHEN_MANY = 8, 3


def conclusion(result: Result) -> str:
    """Returns how many rows the scores rest on, and how common the events or the rarest class are."""
    if result.data.scored == "unlabelled":
        return _("The {rows} have predictions, and no outcomes yet.", rows=rows(result.rows))
    if result.data.scored == "none":
        return _(
            "No {cases} were set aside: all {training_rows:,} were resampled for training.",
            training_rows=result.data.training_rows or 0,
        )
    if result.judges_recipes:
        total = rows(result.rows + (result.data.training_rows or 0))
        return sentences(
            _(
                "The expected scores rest on {total}, and the details on the {rows:,} held out.",
                total=total,
                rows=result.rows,
            ),
            _class_balance(result.data),
        )
    return sentences(_sample_size(result), _class_balance(result.data))


def _sample_size(result: Result) -> str:
    """Returns the number of scored rows, with their effective number if they are weighted or dependent."""
    sampling, scored = result.data.sampling, rows(result.rows)
    if sampling is None or (sampling.unit == "rows" and not sampling.weighted):
        return _("The scores rest on {scored}.", scored=scored)
    worth = n_("{n} independent row", "{n} independent rows", sampling.effective_rows)
    if sampling.unit == "rows":
        return _("The scores rest on {scored}, equivalent to about {worth}.", scored=scored, worth=worth)
    units = units_in_words(sampling.units, sampling.unit)
    return _(
        "The scores rest on {scored} in {units}, equivalent to about {worth}.",
        scored=scored,
        units=units,
        worth=worth,
    )


def _class_balance(data: DataSummary) -> str | None:
    """Returns the share of events, or the size of the rarest class. For numbers it returns None."""
    if data.prevalence and data.prevalence.value is not None:
        share = percent(data.prevalence.value)
        if data.censored:
            return _("{Events} make up {share} of them by the horizon, allowing for censoring.", share=share)
        if data.weight:
            return _("{Events} make up {share} of them, by weight.", share=share)
        return _("{Events} make up {share} of them.", share=share)
    if not data.real_classes:
        return None
    rarest = min(data.real_classes, key=lambda counted: counted.n)
    return _(
        "The rarest of the {classes}, {label}, has {count:,}.",
        classes=n_("{n} class", "{n} classes", len(data.real_classes)),
        label=quoted(rarest.label),
        count=rarest.n,
    )


def rows_scored(result: Result) -> str:
    """Returns how many rows were scored, and where they come from."""
    count = f"{result.rows:,}"
    match result.data.scored:
        case "none":
            return _("each refit's out-of-bag rows")
        case "holdout":
            return _("{rows}, held out", rows=count)
        case "test":
            return _("{rows}, from the test set", rows=count)
        case _:
            return count


def has_class_bars(data: DataSummary) -> bool:
    """Returns whether the classes get a table of their own. Two, or very many, are listed in a line."""
    return data.scored != "unlabelled" and 2 < len(data.classes) <= MOST_CLASS_BARS


def largest_class_share(data: DataSummary) -> float:
    """Returns the share that gets the longest bar."""
    return max(map(data.share_of, data.classes))


def class_counts(data: DataSummary) -> str | None:
    """Returns the line that lists the classes with their rows, largest first, unless they have a table."""
    if data.scored == "unlabelled" or has_class_bars(data):
        return None
    largest_first = sorted(data.classes, key=lambda counted: -counted.n)
    counts = (f"{clip_middle(counted.label, 30)} ({counted.n:,})" for counted in largest_first)
    return listed(counts, _MOST_CLASSES_LISTED)


def described_models(result: Result) -> list[ModelInfo]:
    """Returns the models that the section describes, with the one under review first."""
    models = sorted(result.models, key=lambda model: model.name != result.reviewed)
    return models if len(models) <= _MOST_MODELS else models[:_MODELS_WHEN_MANY]


def unresampled_clusters(result: Result) -> list[RepeatedId]:
    """Returns the columns that may mark clusters, without the predictors, which nobody would resample.

    A predictor is one with plain groups, such as marital status, or an input that merely repeats as ids do.
    """
    inputs = {feature for model in result.models for feature in model.features}
    return [
        column
        for column in result.data.repeated_ids
        if column.marks in ("repeats", "sites") or (column.marks is None and column.column not in inputs)
    ]


def charts(result: Result) -> list[Chart]:
    """Returns the charts of how the true values and the model's outputs are spread."""
    return [chart for chart in (_true_values_chart(result), _predictions_chart(result)) if chart]


def chart_beside_facts(result: Result) -> Chart | None:
    """Returns the section's chart if it has only one, and the table of facts is narrow enough for it."""
    drawn = charts(result)
    return drawn[0] if len(drawn) == 1 and len(result.data.classes) <= MOST_CLASS_BARS else None


def _true_values_chart(result: Result) -> Chart | None:
    """Returns the histogram of the true values, or None if they are not numbers."""
    histogram = result.data.truth_histogram
    if histogram is None:
        return None
    return Chart(
        "true_values",
        _("True values"),
        sentences(_("How the values to be predicted are spread."), open_ends(histogram)),
        _("Histogram of the true values, from {range}.", range=between(extent(histogram.edges))),
        plot(
            histogram_axis(clip_middle(result.data.truth, 40), histogram),
            Axis(_("Rows"), whole=True),
            columns(histogram, MUTED),
        ),
    )


def _predictions_chart(result: Result) -> Chart | None:
    """Returns the cumulative distribution of the model's outputs, or None if it gives only labels."""
    quantiles = result.data.prediction_quantiles
    if len(quantiles) < 2:
        return None
    what, title = (_(text) for text in task_of(result).output)
    shares = tuple(place / (len(quantiles) - 1) for place in range(len(quantiles)))
    median = number(quantiles[len(quantiles) // 2])
    return Chart(
        "predictions",
        title,
        _("This is their cumulative distribution. The median is {median}.", median=median),
        _(
            "Cumulative share of {cases} by {what}, from {range}.",
            what=what.lower(),
            range=between(extent(quantiles)),
        ),
        plot(
            Axis(in_units(what, result)),
            Axis(_("Share of {cases} at or below"), (0.0, 1.0)),
            Line(tuple(quantiles), shares),
        ),
    )


@table("data_summary", **columns_of(DataSummary), task=str, rows_scored=int, rows_left_out=int)
def data_summary_table(result: Result) -> Iterator[Row]:
    """Yields one row that says what was read, and what was scored."""
    left_out = sum(result.data.dropped.values())
    yield {**row_of(result.data), "task": result.task, "rows_scored": result.rows, "rows_left_out": left_out}


DISPLAY = Display(
    appendix=Section("data", N_("Data"), conclusion),
    charts=charts,
    tables=[
        data_summary_table,
        records_table("class_counts", ClassCount, lambda result: result.data.classes),
    ],
    page_one=PageOneOffer(
        findings_under=dict.fromkeys(
            [FEW_ROWS, CLASS_IMBALANCE, ROWS_DROPPED, DEPENDENT_ROWS], Question.QUALITY
        ),
        routine_notes=[CLASS_IMBALANCE],
    ),
)
