"""Findings on choices that were made on the scored rows."""

from collections.abc import Iterator

from reportgen.findings.rule import Concern, Rule
from reportgen.findings.sizes import is_scored
from reportgen.result.audit import Result
from reportgen.result.digits import two_figures
from reportgen.result.folds import UNDECLARED_FOLDS
from reportgen.result.thresholds import TUNED_THRESHOLD
from reportgen.wording import N_, _, quoted, sentences

OPTIMISM_THAT_MATTERS = 0.01


def _tuned_threshold(result: Result) -> Iterator[Concern]:
    if (tuned := result.tuned_threshold) is None:
        return
    size, is_sure = tuned.optimism[tuned.best_for], tuned.is_from_these_rows
    labels = {info.name: info.label for info in result.metrics}
    each = [f"{labels.get(name, name)} {two_figures(gain)}" for name, gain in tuned.optimism.items() if gain]
    gain, gains = two_figures(size), "; ".join(each) or _("none")
    yield Concern(
        "warning" if is_sure and size >= OPTIMISM_THAT_MATTERS else "note",
        result.reviewed,
        _(
            "The threshold is the best one for these very {cases}, and was taken from them. That makes the "
            "model's score look about {gain} better than it will be on new {cases}.",
            gain=gain,
        )
        if is_sure
        else _(
            "The threshold is the best one for these very {cases}. If it was chosen on them, that makes the "
            "model's score look about {gain} better than it will be on new {cases}.",
            gain=gain,
        ),
        sentences(
            _("Choose the threshold on other {cases} than those of the audit."),
            not is_sure and _("If it was chosen on other data, waive this."),
        ),
        _(
            "It maximises {name} here. Choosing it on each resample gives an optimism of: {gains}. "
            "Requirements on these metrics allow for it.",
            name=labels.get(tuned.best_for, tuned.best_for),
            gains=gains,
        ),
    )


def _undeclared_folds(result: Result) -> Iterator[Concern]:
    columns, are_compared = result.data.undeclared_folds, bool(result.comparisons)
    yield Concern(
        "warning" if are_compared else "note",
        None,
        sentences(
            _(
                "The column {column} suggests that the predictions come from several fits, on parts of one "
                "table.",
                column=quoted(columns[0]),
            ),
            are_compared
            and _("The comparison of the models leaves out the luck of those fits, so it may be too sure."),
        ),
        _('Run the audit again with --fold "{columns}".', columns=",".join(columns[:2])),
        _("Its values are those of cross-validation folds, and they are of about equal size."),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        UNDECLARED_FOLDS,
        N_("Was the audit told how the predictions were made?"),
        "Without --fold, a column holds values such as Fold01, in groups of about equal size. "
        "A warning when models are compared, else a note.",
        _undeclared_folds,
        lambda result: bool(result.data.undeclared_folds),
    ),
    Rule(
        TUNED_THRESHOLD,
        N_("Is the threshold free of any sign that it was chosen on these {cases}?"),
        "A threshold other than 0.5, or the cut behind a model's own labels, gives the highest balanced "
        "accuracy (Youden's index), F1, accuracy or Matthews correlation of all cuts, or of all with as many "
        "decimals. A warning when it is also one of the scores, or midway between two, and the optimism is "
        f"{OPTIMISM_THAT_MATTERS} or more; else a note. Unless it is waived, a bound passes only with the "
        "optimism taken off.",
        _tuned_threshold,
        lambda result: (
            is_scored(result) and (result.tuned_threshold is not None or result.threshold not in (None, 0.5))
        ),
    ),
)
