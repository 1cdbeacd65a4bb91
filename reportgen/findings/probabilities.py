"""Findings on whether the probabilities mean what they say."""

from collections.abc import Iterator

from scipy.special import bdtrc

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import counted, firmly_excludes, is_scored, listed, named
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import number, percent, two_figures, with_span
from reportgen.result.performance import Calibration, CertainMiss
from reportgen.stats.reliability import FEWEST_UNITS

FIRM = 0.997
GAP_THAT_MATTERS = 0.03
GAP_FOR_RARE_OUTCOMES = 0.25
"""Of the rarer outcome's share."""
LOG_LOSS_THAT_MATTERS = 0.1
OFTEN_WRONG_WHEN_SURE, BY_CHANCE = 0.2, 0.25
"""Five neighbours that all agree are still wrong about one time in seven, with nothing amiss."""


def _miscalibrated(result: Result) -> Iterator[Concern]:
    calibration = result.calibration
    if calibration is None:
        raise CannotCheck("The model gives labels or a ranking, not probabilities.")
    slope, intercept = calibration.slope, calibration.intercept
    sampling = result.data.sampling
    if sampling and sampling.units < FEWEST_UNITS:
        raise CannotCheck(f"It needs at least {FEWEST_UNITS} {sampling.unit}.")

    def departs(interval: Interval, ideal: float) -> bool:
        return interval.unreliable is None and firmly_excludes(interval, ideal, result, FIRM)

    tilted, shifted = departs(slope, 1), departs(intercept, 0)
    uneven = calibration.ece_p_value <= 1 - FIRM
    gap = max(
        calibration.ece - calibration.ece_floor, (tilted or shifted) * (calibration.recalibration_gap or 0)
    )
    observed, expected = calibration.observed_share or 0, calibration.mean_probability or 0
    # With several classes the "outcome" is a wrong answer, and being seldom wrong must not tighten the test.
    rarer = max(min(share, 1 - share) for share in (observed, expected)) if result.task == "binary" else 1
    matters = min(GAP_THAT_MATTERS, GAP_FOR_RARE_OUTCOMES * rarer)
    if not (tilted or shifted or uneven) or gap < matters:
        if intercept.unreliable or calibration.largest_gap is None:
            raise Undecided(f"The fit cannot be trusted: {intercept.unreliable or intercept.reason}.")
        if calibration.largest_gap >= matters:
            raise Undecided(
                f"The probabilities could be off by {two_figures(100 * calibration.largest_gap)} percentage "
                f"points on average, and {two_figures(100 * matters)} would matter."
            )
        return
    yield Concern(
        "warning",
        result.reviewed,
        _how_it_errs(calibration, result, gap, tilted=tilted, shifted=shifted),
        "Do not read its outputs as chances until it has been recalibrated on separate data. How it ranks "
        "the cases is not affected.",
        f"{_stated('slope', slope, 1)} {_stated('intercept', intercept, 0)} ECE is "
        f"{number(calibration.ece)}, where a calibrated model would show about "
        f"{number(calibration.ece_floor)}.",
        explained_by=_deeper_causes(slope),
    )


def _stated(name: str, interval: Interval, ideal: int) -> str:
    if interval.value is None:
        return f"No calibration {name}: {interval.reason}."
    return f"The calibration {name} is {with_span(interval)}, ideally {ideal}."


def _deeper_causes(slope: Interval) -> tuple[str, ...]:
    """Recalibrating is no cure for probabilities that say nothing, or that give the outcome away."""
    says_nothing = slope.ends is not None and slope.ends[0] <= 0
    return ("suspiciously-perfect", *(["no-better-than-baseline"] if says_nothing else []))


def _how_it_errs(calibration: Calibration, result: Result, gap: float, *, tilted: bool, shifted: bool) -> str:
    said, seen = calibration.mean_probability or 0, calibration.observed_share or 0
    if shifted and abs(said - seen) >= gap / 2:
        if result.task == "multiclass":
            return (
                f"On average the model is {percent(said)} sure of its answer, but it is right in "
                f"{percent(seen)} of rows."
            )
        return (
            f"The model's probabilities are too {'high' if said > seen else 'low'}: it expects "
            f"“{result.data.positive}” in {percent(said)} of rows, and it happens in {percent(seen)}."
        )
    points = number(100 * gap, 0 if gap >= 0.02 else 1)
    off = f"beyond what chance explains, its probabilities are off by about {points} percentage points"
    if tilted:
        sureness = "more" if (calibration.slope.value or 0) < 1 else "less"
        return f"The model is {sureness} sure than it should be: {off}."
    return f"What the model expects does not match what happens: {off}."


def _gives_probabilities(result: Result) -> bool:
    return result.calibration is not None or bool(result.certain_misses)


def _does_harm(miss: CertainMiss, result: Result) -> bool:
    """Forests and neighbours say 0 for 'rare'. That matters only if it is not rare, or sets the headline."""
    if miss.model != result.reviewed or miss.share_of_log_loss < LOG_LOSS_THAT_MATTERS:
        return False
    as_many = bdtrc(miss.count - 1, miss.sure_rows or miss.count, OFTEN_WRONG_WHEN_SURE)
    return result.headline.name == "log_loss" or bool(as_many < BY_CHANCE)


def _certain_miss(result: Result) -> Iterator[Concern]:
    misses = sorted(result.certain_misses, key=lambda miss: miss.model != result.reviewed)
    own = [miss for miss in misses if miss.model == result.reviewed]
    for miss, alike in ((group[0], group[1:]) for group in (own, misses[len(own) :]) if group):
        rows = f"{'row' if miss.count == 1 else 'rows'} {listed([str(row) for row in miss.rows], miss.count)}"
        yield Concern(
            "warning" if _does_harm(miss, result) else "note",
            miss.model,
            f"In {counted(miss.count, 'row')}, {named(miss.model, result)} gave no chance at all to what "
            "then happened." + (f" {counted(len(alike), 'other model')} did so too." if alike else ""),
            f"Check {rows} for a wrong label. If the labels are right, keep the model's probabilities away "
            "from exactly 0 and 1, and do not round them.",
            f"The true class has probability 0, or under 2e-16. With that clipped as in scikit-learn, {rows} "
            f"{'makes' if miss.count == 1 else 'make'} up {percent(miss.share_of_log_loss)} of the log loss."
            + (f" It rules a class out in {counted(miss.sure_rows, 'row')} in all." if miss.sure_rows else "")
            + (f" Also: {listed([other.model for other in alike])}." if alike else ""),
            # A model that guesses is often wrong when sure, and no label needs checking for that.
            explained_by=("no-better-than-baseline",) if miss.count > len(miss.rows) else (),
        )


RULES: tuple[Rule, ...] = (
    Rule(
        "miscalibrated",
        "Do the probabilities match how often things happen?",
        "The calibration slope differs from 1, the intercept from 0, or ECE from its noise floor, at "
        f"{FIRM:.1%}; and the average probability is off by {GAP_THAT_MATTERS} or more, or by "
        f"{GAP_FOR_RARE_OUTCOMES:.0%} of the rarer outcome's share in a binary task, if that is less.",
        _miscalibrated,
        lambda result: is_scored(result) and result.task != "regression",
        explained_by=("inverted-score",),
        undecided_when="At an end of the slope's or the intercept's interval, or by the upper limit of ECE, "
        "the average probability is off by that much.",
    ),
    Rule(
        "certain-miss",
        "Does the model leave some chance for everything that happened?",
        "A model gives probability 0 to a row's true class. A note, as is usual for forests and neighbours. "
        f"A warning when such rows make up {LOG_LOSS_THAT_MATTERS:.0%} or more of the reviewed model's "
        "clipped log loss, and either log loss is the headline or the model is wrong in more than "
        f"{OFTEN_WRONG_WHEN_SURE:.0%} of the rows where it rules a class out (binomial p < {BY_CHANCE}).",
        _certain_miss,
        _gives_probabilities,
        explained_by=("inverted-score",),
    ),
)
