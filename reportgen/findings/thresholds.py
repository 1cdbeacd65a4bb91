"""The rule on a threshold that seems to have been chosen on the scored rows."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.findings.common.sizes import is_scored
from reportgen.result.audit import Result
from reportgen.result.digits import two_figures
from reportgen.result.thresholds import TUNED_THRESHOLD
from reportgen.wording import N_, _, sentences

OPTIMISM_THAT_MATTERS = 0.01
"""A threshold that flatters the score by this much deserves a warning."""


def _tuned_threshold(result: Result) -> Iterator[Concern]:
    """Yields a concern if the threshold in use is the best one for the scored rows."""
    tuned = result.tuned_threshold
    if tuned is None:
        return
    size, is_sure = tuned.optimism[tuned.best_for], tuned.is_from_these_rows
    labels = {info.name: info.label for info in result.metrics}
    each = [f"{labels.get(name, name)} {two_figures(gain)}" for name, gain in tuned.optimism.items() if gain]
    gain, gains = two_figures(size), _("; ").join(each) or _("none")
    yield Concern(
        severity="warning" if is_sure and size >= OPTIMISM_THAT_MATTERS else "note",
        model=result.reviewed,
        message=_(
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
        advice=sentences(
            _("Choose the threshold on other {cases} than those of the audit."),
            not is_sure and _("If it was chosen on other data, waive this."),
        ),
        evidence=_(
            "It maximises {name} here. Choosing it on each resample gives an optimism of: {gains}. "
            "Requirements on these metrics allow for it.",
            name=labels.get(tuned.best_for, tuned.best_for),
            gains=gains,
        ),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=TUNED_THRESHOLD,
        question=N_("Is the threshold free of any sign that it was chosen on these {cases}?"),
        fires_when=(
            "A threshold other than 0.5, or the cut behind a model's own labels, gives the highest "
            "balanced accuracy (Youden's index), F1, accuracy or Matthews correlation of all cuts, or of "
            "all with as many decimals. A warning when it is also one of the scores, or midway between "
            f"two, and the optimism is {OPTIMISM_THAT_MATTERS} or more; else a note. Unless it is waived, a "
            "bound passes only with the optimism taken off."
        ),
        check=_tuned_threshold,
        applies=lambda result: (
            is_scored(result) and (result.tuned_threshold is not None or result.threshold not in (None, 0.5))
        ),
        priority=Priority.OPTIMISM,
    ),
)
