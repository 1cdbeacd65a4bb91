"""How often the back-test of rating grades is right. Run it as `python -m benchmarks.grades`."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from benchmarks.study import alarms, audit, main, repeated
from reportgen.render.sections.grades import fails_jeffreys

GRADES = np.array(list("ABCDEFG"))
EDGES = np.array([0.01, 0.02, 0.04, 0.08, 0.15, 0.3])
_DESIGNS = {
    "1,000 loans": (1000, 0.0, {}),
    "10,000 loans": (10_000, 0.0, {}),
    "3,000, with weights": (3000, 0.0, {"weight": "weight"}),
    "3,000, five a borrower": (3000, 0.5, {"cluster": "borrower"}),
}


def loans(rng, rows, *, times_the_risk=None, correlation=0.0):
    """`pd` is exact, but for the grades in `times_the_risk`. A borrower has five loans, of like risk."""
    borrower = np.arange(rows) // 5
    latent = rng.normal(size=rows)[borrower] + 0.2 * rng.normal(size=rows)
    stated = ndtr(-1.6 + 0.6 * latent)
    place = np.searchsorted(EDGES, stated)
    table = pd.DataFrame({"pd": stated, "grade": GRADES[place], "borrower": borrower})
    table["risk"] = (stated * table.grade.map(times_the_risk or {}).fillna(1)).clip(0, 1)
    luck = correlation**0.5 * rng.normal(size=rows)[borrower] + (1 - correlation) ** 0.5 * rng.normal(
        size=rows
    )
    return table.assign(
        bad=1 * (luck < ndtri(table.risk)),
        overridden=GRADES[(place + rng.choice([-1, 0, 1], rows, p=[0.08, 0.84, 0.08])).clip(0, 6)],
        branch=rng.choice(["north", "south"], rows),
        weight=rng.choice([1.0, 2.0, 5.0], rows),
    )


def _audited(book, **options):
    options = {"score": "pd", "metric": "roc_auc", "resamples": 200, "cluster": "none"} | options
    return audit(book, "bad", **options)


def exact_model(rng, design):
    rows, correlation, options = _DESIGNS[design]
    result = _audited(loans(rng, rows, correlation=correlation), grade="grade", **options)
    grades, grading = result.grades, result.grading
    return {
        "intervals that cover": np.mean([grade.low <= grade.predicted <= grade.high for grade in grades]),
        "grades that fail Jeffreys' test": np.mean([fails_jeffreys(result, grade) for grade in grades]),
        "audits with a departure beyond chance": any(
            not tally.unreliable and not tally.adjusted[0] <= 1 <= tally.adjusted[1]
            for tally in grading.calibration
        ),
        "audits out of order": any(reversal.is_clear for reversal in grading.reversals),
        "audits with a warning": bool(alarms(result) & {"miscalibrated", "slice-miscalibrated"}),
    }


def exact(scale):
    for design in _DESIGNS:
        means = repeated(exact_model, round(200 * scale), design).mean()
        yield {"portfolio": design, **{name: f"{share:.1%}" for name, share in means.items()}}


def one_grade_off(rng, rows, factor):
    result = _audited(loans(rng, rows, times_the_risk={"D": factor}), grade="grade")
    (grade,) = (grade for grade in result.grades if grade.grade == "D")
    warned = [part.value for finding in result.findings for part in finding.slices]
    return {"it fails Jeffreys' test": fails_jeffreys(result, grade), "a warning names it": "D" in warned}


def power(scale):
    for rows, factor in ((3000, 1.5), (3000, 2), (10_000, 1.5)):
        means = repeated(one_grade_off, round(60 * scale), rows, factor).mean()
        shares = {name: f"{share:.0%}" for name, share in means.items()}
        yield {"loans": f"{rows:,}", "times the predicted risk": str(factor), **shares}


def sliced_by_grade(rng, column):
    result = _audited(loans(rng, 3000), by=column, threshold=0.15)
    severities = [finding.severity for finding in result.findings if finding.code == "weak-slice"]
    return {
        "taken for bands": all(gap.is_band for gap in result.slice_gaps),
        "a note": "note" in severities,
        "a warning": "warning" in severities,
    }


def bands(scale):
    for column, name in (
        ("grade", "grades"),
        ("overridden", "grades, 16% overridden"),
        ("branch", "branches"),
    ):
        means = repeated(sliced_by_grade, round(60 * scale), column).mean()
        yield {"sliced by": name, **{figure: f"{share:.0%}" for figure, share in means.items()}}


if __name__ == "__main__":
    main("grades.md", exact, power, bands)
