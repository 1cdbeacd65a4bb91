"""An index from two reporting standards to the sections that bear on them. The wording of the items is ours.

TRIPOD+AI is Collins and others, BMJ 2024;385:e078378. Annex IV is that of Regulation (EU) 2024/1689.
"""

from collections.abc import Iterator, Mapping

from reportgen.render.display import Display, Section
from reportgen.render.table import Row
from reportgen.result.audit import Result
from reportgen.wording import N_, _, listed

Item = tuple[str, str, tuple[str, ...]]
"""Its number, what it asks for, and the sections."""
TRIPOD: tuple[Item, ...] = (
    ("12e", N_("The measures and plots used"), ("performance", "methods")),
    ("14", N_("How fairness was addressed"), ("fairness",)),
    ("15", N_("The model's output and its thresholds"), ("thresholds", "data")),
    ("20c", N_("The data against those of development"), ("drift",)),
    ("21", N_("The numbers of participants and events"), ("data", "follow_up", "case_counts")),
    ("23a", N_("Performance with intervals, also in subgroups"), ("performance", "calibration", "slices")),
    ("12d, 23b", N_("How performance varies between clusters"), ("slices",)),
    ("26", N_("Limitations"), ("limits", "findings")),
)
ANNEX_IV: tuple[Item, ...] = (
    ("1(a)", N_("Intended purpose, provider and version"), ("review",)),
    (
        "2(g)",
        N_("Test data, metrics, discriminatory impacts, and signed reports"),
        ("data", "performance", "fairness", "review"),
    ),
    ("3", N_("Accuracy overall and for groups, and its limits"), ("performance", "slices", "limits")),
    ("6", N_("Changes over the system's life"), ("changes",)),
    ("9", N_("Performance after it is on the market"), ("changes", "drift", "timeline")),
)
STANDARDS = (
    (
        N_("TRIPOD+AI"),
        TRIPOD,
        N_(
            "Not covered: the study's design, its participants, the predictors, how the model was built or "
            "updated, and its use in care."
        ),
    ),
    (
        N_("EU AI Act, Annex IV"),
        ANNEX_IV,
        N_(
            "Not covered: design and training data, human oversight, cybersecurity, why the metrics suit the "
            "purpose, risk management, standards applied, and the declaration of conformity."
        ),
    ),
)
"""Each standard's name, its items, and what of it the report does not cover."""


def conclusion(result: Result) -> str:
    """Returns the warning that the index is no claim of conformity."""
    return _("This index says where to look. It is no claim that a standard is met.")


def index_rows(titles: Mapping[str, str]) -> Iterator[Row]:
    """Yields each item of the standards with the sections that bear on it, given their titles by name."""
    for standard, items, _not_covered in STANDARDS:
        for item, asks_for, names in items:
            see = listed(title for name, title in titles.items() if name in names)
            yield {"standard": _(standard), "item": item, "asks_for": _(asks_for), "see": see or None}


DISPLAY = Display(appendix=Section("standards", N_("Index to standards"), conclusion))
