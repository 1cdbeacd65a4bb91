"""Findings about truth that reaches a model by a back door."""

import operator
from collections.abc import Iterator
from functools import partial

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.result.audit import Result
from reportgen.result.base import Severity
from reportgen.result.digits import percent, with_span
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP, SharedRows, TellingFeature
from reportgen.stats.intervals.power import Doubt
from reportgen.tasks import task_of
from reportgen.wording import N_, _, listed, n_, quoted, sentences

OVERLAP_WARNING, OVERLAP_CRITICAL = 0.02, 0.25
"""The shares of the scored rows from which an overlap is a warning, and copies are critical."""
GIVES_AWAY = {"balanced_accuracy": (0.97, 0.9), "r2": (0.99, 0.97)}
"""For each metric, the least score and the least lower end at which a column gives the truth away."""


def _copied_share(shared: SharedRows) -> float:
    """Returns the share of rows that are copies beyond coincidence, or 0 where that is not clear."""
    if (shared.identical.low or 0) <= (shared.by_chance.high or 0):
        return 0.0
    return (shared.identical.value or 0) - (shared.by_chance.value or 0)


def _overlap_severity(copied: float, largest: float) -> Severity:
    """Returns the severity for a share of copied rows, and the largest share of any kind of overlap."""
    if copied >= OVERLAP_CRITICAL:
        return "critical"
    return "warning" if largest >= OVERLAP_WARNING else "note"


def _train_test_overlap(result: Result) -> Iterator[Concern]:
    """Yields a concern if scored rows are copies of training rows, share their groups, or are no later."""
    shared = result.leakage.shared_rows if result.leakage else None
    if shared is None:
        return
    copied, same = _copied_share(shared), percent(shared.identical.value or 0)
    in_known_groups, not_later = (
        shared.in_training_clusters / shared.rows,
        shared.not_after_training / shared.rows,
    )
    largest = max(copied, in_known_groups, not_later)
    if largest:
        yield Concern(
            severity=_overlap_severity(copied, largest),
            model=None,
            message=sentences(
                _("The scores may flatter the model."),
                copied
                and _("Of the {cases} that it is scored on, {same} are copies of training rows.", same=same),
                in_known_groups
                and _(
                    "Of the {cases} that it is scored on, {share} belong to a group that it was trained on.",
                    share=percent(in_known_groups),
                ),
                not_later
                and _(
                    "Of the {cases} that it is scored on, {share} are no later than its training rows.",
                    share=percent(not_later),
                ),
            ),
            advice=sentences(
                copied and _("Remove the copies, or keep them on one side of the split (--cluster)."),
                in_known_groups
                and _("Put each group wholly on one side, unless the model will only ever meet known ones."),
                not_later and _("Test on later {cases} only."),
            ),
            evidence=_(
                "Of {rows:,} {cases}, a share of {estimate} have the features and truth of a training row; "
                "coincidence would give {by_chance}.",
                rows=shared.rows,
                estimate=with_span(shared.identical),
                by_chance=with_span(shared.by_chance),
            ),
        )
    elif (shared.identical.value or 0) - (shared.by_chance.value or 0) >= OVERLAP_WARNING:
        raise Undecided(
            _(
                "{share} of the {cases} equal a training row, which may be coincidence.",
                share=percent(shared.identical.value or 0),
            ),
            Needs(other=_("Look at those {cases}: only you can tell a copy from a coincidence.")),
        )
    if result.data.reduction and not largest:
        raise CannotCheck(_("Only a sample of a large table was compared, and copies can lie outside it."))


def _gives_truth_away(feature: TellingFeature) -> bool:
    """Returns whether both the column's score and the lower end of its interval are high enough."""
    least_score, least_low = GIVES_AWAY[feature.metric]
    score = feature.score.value or 0
    return score >= least_score and (feature.score.low or score) >= least_low


def _leaking_feature(result: Result) -> Iterator[Concern]:
    """Yields a concern if one column alone predicts the truth almost perfectly."""
    leakage = result.leakage
    if leakage is None or not leakage.columns_checked:
        raise CannotCheck(
            _("It needs 30 {cases}, 10 in each of two classes, and a column that is not free text.")
        )
    leaks = [feature for feature in leakage.telling_features if _gives_truth_away(feature)]
    if not leaks:
        for feature in leakage.telling_features:
            least_score, _least_low = GIVES_AWAY[feature.metric]
            if (feature.score.high or 1) >= least_score:
                doubt = Doubt(feature.score, partial(operator.le, least_score))  # least_score <= the score
                raise Undecided(
                    _(
                        "“{column}” alone scores {estimate}.",
                        column=feature.column,
                        estimate=with_span(feature.score),
                    ),
                    to_settle([doubt], result),
                )
        return
    readers = {model for feature in leaks for model in feature.models}
    is_shared_with_rivals = result.reviewed in readers and len(readers) > 1
    measure = _("R² of ranks") if task_of(result).predicts_numbers else _("balanced accuracy")
    scores = _("; ").join(f"{feature.column} {with_span(feature.score)}" for feature in leaks)
    yield Concern(
        severity="warning" if leakage.columns_checked > 1 else "note",
        model=None if is_shared_with_rivals else min(readers),
        message=n_(
            "The column {names} gives the truth away almost perfectly, which usually means that it was made "
            "from the truth.",
            "The columns {names} each give the truth away almost perfectly, which usually means that it was "
            "made from the truth.",
            len(leaks),
            names=listed(quoted(feature.column) for feature in leaks),
        ),
        advice=_("Check that it is known at the moment of prediction. If not, leave it out (--exclude)."),
        evidence=_(
            "Cross-validated {measure} from one column alone, among {columns_checked:,}: {scores}.",
            measure=measure,
            columns_checked=leakage.columns_checked,
            scores=scores,
        ),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=TRAIN_TEST_OVERLAP,
        question=N_("Are the scored {cases} new to the model?"),
        fires_when=(
            "More scored rows equal a training row than coincidence explains, by their two intervals; or "
            "some share a --cluster with training rows, or are no later in --time. A warning from "
            f"{OVERLAP_WARNING:.0%} of the rows; critical when {OVERLAP_CRITICAL:.0%} are copies."
        ),
        check=_train_test_overlap,
        applies=lambda result: result.leakage is not None and result.leakage.shared_rows is not None,
        doubts_audit=True,
        undecided_when=f"The share of copies exceeds coincidence by {OVERLAP_WARNING:.0%}, but not clearly.",
        priority=Priority.VALIDITY,
    ),
    Rule(
        code=LEAKING_FEATURE,
        question=N_("Is every column free of target leakage?"),
        fires_when=(
            "One column alone reaches a cross-validated balanced accuracy of {} (its interval above {}), or "
            "an R² of ranks of {} (above {}). A note if it is the only column."
        ).format(*GIVES_AWAY["balanced_accuracy"], *GIVES_AWAY["r2"]),
        check=_leaking_feature,
        applies=lambda result: result.leakage is not None,
        doubts_audit=True,
        undecided_when="The interval of a column's score reaches that level.",
        priority=Priority.VALIDITY,
    ),
)
