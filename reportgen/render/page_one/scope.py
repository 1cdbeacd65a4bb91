"""The paragraph under the title: what was audited, on which rows, and which were left out."""

from reportgen.render.sections import follow_up
from reportgen.render.shared import lookup
from reportgen.result.audit import Result
from reportgen.result.data import DataSummary, Reduction
from reportgen.result.provenance import UnusedOption
from reportgen.result.subject import positive_outcome, predicts
from reportgen.tasks import task_of
from reportgen.wording import _, listed, lower_first, n_, quoted, rows, sentences


def scope(result: Result) -> str:
    """Returns the whole paragraph."""
    data = result.data
    return sentences(
        _subject(result),
        follow_up.on_page_one(result),
        _scored_on(result),
        _reduced(data.reduction),
        _threshold(result),
        _chosen(data, result.unused_options),
        _kept_together(data),
        _without_id(data),
        _left_out(data),
        *_unused(result.unused_options),
    )


def _subject(result: Result) -> str:
    """Returns what the model predicts, in the user's word for the events if there is one."""
    model = result.reviewed if len(result.models) > 1 else None
    if result.review.events and result.data.positive is not None:
        return predicts(model, _("{events} ({condition})", condition=positive_outcome(result.data)))
    return task_of(result).subject(result.data, model)


def _scored_on(result: Result) -> str:
    """Returns on which rows the model was scored, and on how many it was trained."""
    source = result.data.source if result.data.is_source_named else _("the data")
    scored, training = rows(result.rows), rows(result.data.training_rows or 0)
    match result.data.scored:
        case "all" if not result.data.is_source_named:
            return _("It was scored on {separate}.", separate=scored)
        case "all":
            return _("It was scored on {scored} from {source}.", scored=scored, source=source)
        case "holdout" if result.judges_recipes:
            return _(
                "Its scores are what to expect when it is trained on such data, by cross-validation on all "
                "{total} in {source}. The details are of one fit, trained on {training} and tested on the "
                "other {rows:,}.",
                total=rows(result.rows + (result.data.training_rows or 0)),
                source=source,
                training=training,
                rows=result.rows,
            )
        case "holdout":
            return _(
                "It was scored on {scored} held out from {source} after training on {training}.",
                scored=scored,
                source=source,
                training=training,
            )
        case "test":
            return _scored_on_test_set(result)
        case "unlabelled":
            return _(
                "It made predictions for {scored} from {source}, whose outcomes are not known yet.",
                scored=scored,
                source=source,
            )
        case "none":
            return _(
                "It was trained many times on samples of the {training} in {source}, and scored each time on "
                "the {cases} left out.",
                training=training,
                source=source,
            )


def _scored_on_test_set(result: Result) -> str:
    """Returns the sentence on a test set, which names each table where their names tell them apart."""
    data, training = result.data, rows(result.data.training_rows or 0)
    separate = n_("{n} separate test row", "{n} separate test rows", result.rows)
    if data.training_rows and data.test_source:
        return _(
            "It was trained on {training} from {training_source}, and scored on {separate} from "
            "{test_source}.",
            training=training,
            training_source=data.training_source,
            separate=separate,
            test_source=data.test_source,
        )
    if data.training_rows:
        return sentences(
            _(
                "It was scored on {separate} after training on {training}.",
                separate=separate,
                training=training,
            ),
            data.is_source_named and _("The two sets come from {source}.", source=data.source),
        )
    if data.test_source:
        return _("It was scored on {scored} from {source}.", scored=separate, source=data.test_source)
    return _("It was scored on {separate}.", separate=separate)


def _reduced(reduction: Reduction | None) -> str | None:
    """Returns whether an engine counted the rows of a large table or drew a sample of them."""
    if reduction is None:
        return None
    if reduction.method == "counts":
        if reduction.is_rounded:
            return _("{engine} counted them all, with the scores finely rounded.", engine=reduction.engine)
        return _("{engine} counted them all.", engine=reduction.engine)
    facts = {"engine": reduction.engine, "source": reduction.source, "total": rows(reduction.rows)}
    return sentences(
        _("{engine} drew a random sample of whole clusters from the {total} in {source}.", **facts)
        if reduction.method == "clusters"
        else _("{engine} drew a random sample from the {total} in {source}.", **facts),
        _("It keeps more of rare classes, small slices and extreme values, and weights correct for that.")
        if reduction.is_weighted
        else None,
        _("The intervals allow for the sampling, and counts of {cases} are those in the sample."),
    )


def _threshold(result: Result) -> str | None:
    """Returns the sentence on the threshold at which a binary model decides.

    It returns None for other tasks, and for a default threshold that misses most of the rarer outcome, since
    a later sentence reports that.
    """
    if not task_of(result).has_positive_class or result.has_idle_threshold:
        return None
    if result.threshold is None:
        has_both = result.thresholds and result.classification and result.classification.confusion
        return _("Its decisions are its own predicted labels; no threshold was given.") if has_both else None
    cut = lookup.threshold(result, result.threshold)
    if "threshold" in result.provenance.settings:
        return _("It flags {cases} at a threshold of {cut}.", cut=cut)
    return _("It flags {cases} at the default threshold of {cut}.", cut=cut)


def _chosen(data: DataSummary, unused: list[UnusedOption]) -> str | None:
    """Returns which rows `--where` chose, or None if it left none out."""
    without_effect = {option.value for option in unused if option.option == "where"}
    in_effect = [condition for condition in data.where if condition not in without_effect]
    if not in_effect:
        return None
    return n_(
        "Only rows where {conditions} were audited, which leaves out {n} other.",
        "Only rows where {conditions} were audited, which leaves out {n} others.",
        data.rows_not_chosen,
        conditions=listed(map(quoted, in_effect)),
    )


def _kept_together(data: DataSummary) -> str | None:
    """Returns which rows the audit took, unasked, for repeats of one case."""
    if data.cluster_choice not in ("repeats", "copies") or not data.sampling:
        return None
    same = (
        _("the same {cluster}", cluster=quoted(data.cluster))
        if data.cluster
        else _("the same truth and prediction")
    )
    if data.sampling.unit != "clusters":
        return _("Rows with {same} were taken for repeats of one case and kept together.", same=same)
    return _(
        "Rows with {same} were taken for repeats of one case and kept together, which makes {units:,} cases.",
        same=same,
        units=data.sampling.units - (data.without_id.rows if data.without_id else 0),
    )


def _without_id(data: DataSummary) -> str | None:
    """Returns how the rows with an empty cell in the cluster column were treated, if there are any."""
    if not data.without_id:
        return None
    return n_(
        "{n} row has no {cluster}, and was taken for one more case.",
        "{n} rows have no {cluster}, and each was taken for one more case.",
        data.without_id.rows,
        cluster=quoted(data.cluster),
    )


def _left_out(data: DataSummary) -> str | None:
    """Returns how many rows were left out and why, or None if none was."""
    dropped = {reason: n for reason, n in data.dropped.items() if n}
    if not dropped:
        return None
    reasons = _("; ").join(
        lower_first(why) + (f": {n:,}" if len(dropped) > 1 else "") for why, n in dropped.items()
    )
    return n_(
        "{n} row was left out ({reasons}).",
        "{n} rows were left out ({reasons}).",
        sum(dropped.values()),
        reasons=reasons,
    )


def _unused(options: list[UnusedOption]) -> list[str]:
    """Returns a sentence for each reason why options had no effect."""
    by_reason: dict[str, list[str]] = {}
    for option in options:
        flag = "--" + option.option.replace("_", "-")
        by_reason.setdefault(option.reason, []).append(
            quoted(f"{flag} {option.value}" if option.value else flag)
        )
    return [
        n_(
            "The option {options} had no effect: {reason}.",
            "The options {options} had no effect: {reason}.",
            len(flags),
            options=listed(flags),
            reason=reason,
        )
        for reason, flags in by_reason.items()
    ]
