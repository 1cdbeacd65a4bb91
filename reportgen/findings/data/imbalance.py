"""The rule on classes that are so rare that overall figures hide them."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.data import CLASS_IMBALANCE, ClassCount
from reportgen.result.digits import percent, with_span
from reportgen.tasks import task_of
from reportgen.wording import N_, _, sentences

RARE_CLASS = 0.2
"""A class is rare below this part of an even share of the rows."""


def _occurring(result: Result) -> list[ClassCount]:
    """Returns the classes that have rows, the rarest first. Censored rows are shared out between them."""
    data, classes = result.data, result.data.classes
    if data.censored and data.prevalence and data.prevalence.value is not None:
        events = round(data.prevalence.value * result.rows)
        classes = [
            c.model_copy(update={"n": events if c.label == data.positive else result.rows - events})
            for c in classes
        ]
    summary = data.model_copy(update={"classes": classes})
    with_shares = (c.model_copy(update={"share": summary.share_of(c)}) for c in classes if c.n)
    return sorted(with_shares, key=data.share_of)


def _class_imbalance(result: Result) -> Iterator[Concern]:
    """Yields a note if a class is rare, or a warning if the headline hides that the model misses it."""
    classes = _occurring(result)
    total = sum(c.n for c in classes)
    rare = [c for c in classes if result.data.share_of(c) < RARE_CLASS / len(classes)]
    if not rare:
        return
    rarest, commonest = classes[0], classes[-1]
    evidence = _(
        "“{rarest}” has {fewest:,} of {total:,} {cases} and “{commonest}” has {most:,}.",
        rarest=rarest.label,
        fewest=rarest.n,
        total=total,
        commonest=commonest.label,
        most=commonest.n,
    )
    scores = result.classification.per_class if result.classification else []
    recall = next((score.recall for score in scores if score.label == rarest.label), None)
    if recall and recall.ends:
        evidence += " " + _(
            "Recall of “{label}” is {estimate}.", label=rarest.label, estimate=with_span(recall)
        )
    misses_most = recall and recall.ends and recall.ends[1] < 0.5
    if traits_of(result.headline).hides_rare_classes and misses_most:
        yield Concern(
            severity="warning",
            model=result.reviewed,
            message=_(
                "Accuracy flatters the model: “{label}” is only {share} of the {cases}, and the model "
                "misses most of those.",
                label=rarest.label,
                share=percent(result.data.share_of(rarest)),
            ),
            advice=_(
                "Judge it by how well it finds each class (--metric balanced_accuracy), and consider another "
                "threshold."
            ),
            evidence=evidence,
        )
        return
    yield Concern(
        severity="note",
        model=None,
        message=sentences(
            len(rare) > 1 and _("{count:,} classes are rare.", count=len(rare)),
            _(
                "“{label}” is only {share} of the {cases}, so a model can be right most of the time and "
                "still miss it.",
                label=rarest.label,
                share=percent(result.data.share_of(rarest)),
            ),
        ),
        advice=_("Look at how many of the rare cases it finds, not only at the share of right answers."),
        evidence=evidence,
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=CLASS_IMBALANCE,
        question=N_("Is every class common enough for overall figures to speak for it?"),
        fires_when=(
            f"A class has less than {RARE_CLASS:.0%} of an even share of the rows ({RARE_CLASS / 2:.0%} of "
            "them, with two classes). A note; a warning when the headline is accuracy and the interval of "
            "the rarest class's recall lies below one half."
        ),
        check=_class_imbalance,
        applies=lambda result: task_of(result).has_classes,
        priority=Priority.BACKGROUND,
    ),
)
