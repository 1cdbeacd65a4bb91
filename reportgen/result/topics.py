"""The one ordered list of topics.

A topic is an analysis that has one name in every layer: `result/NAME.py` holds its records, `analysis/NAME`
computes them, `findings/NAME.py` judges them, and `render/sections/NAME.py` shows them through
`templates/sections/NAME.html`. Each layer finds its topics by these names. docs/development.md shows how to
add one.
"""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from reportgen.result.boosting import BoostingPart
from reportgen.result.breaks import BreaksPart
from reportgen.result.calibration import CalibrationPart
from reportgen.result.case_counts import CaseCountsPart
from reportgen.result.changes import ChangesPart
from reportgen.result.checked import CheckedPart
from reportgen.result.comparison import ComparisonPart
from reportgen.result.data import DataPart
from reportgen.result.drift import DriftPart
from reportgen.result.error_overlap import ErrorOverlapPart
from reportgen.result.fairness import FairnessPart
from reportgen.result.folds import FoldsPart
from reportgen.result.follow_up import FollowUpPart
from reportgen.result.grades import GradesPart
from reportgen.result.importance import ImportancePart
from reportgen.result.intervals import IntervalsPart
from reportgen.result.items import ItemsPart
from reportgen.result.labels import LabelsPart
from reportgen.result.leakage import LeakagePart
from reportgen.result.performance import PerformancePart
from reportgen.result.ranges import RangesPart
from reportgen.result.rates import RatesPart
from reportgen.result.residuals import ResidualsPart
from reportgen.result.runs import RunsPart
from reportgen.result.search import SearchPart
from reportgen.result.slices import SlicesPart
from reportgen.result.stability import StabilityPart
from reportgen.result.thresholds import ThresholdsPart
from reportgen.result.timeline import TimelinePart


class Topics(
    BreaksPart,
    LeakagePart,
    ChangesPart,
    DriftPart,
    DataPart,
    CaseCountsPart,
    FollowUpPart,
    PerformancePart,
    IntervalsPart,
    CheckedPart,
    ItemsPart,
    LabelsPart,
    RangesPart,
    CalibrationPart,
    GradesPart,
    ThresholdsPart,
    ResidualsPart,
    RatesPart,
    ComparisonPart,
    RunsPart,
    FoldsPart,
    SlicesPart,
    SearchPart,
    FairnessPart,
    TimelinePart,
    ImportancePart,
    StabilityPart,
    ErrorOverlapPart,
    BoostingPart,
):
    """The fields of every topic. The list above is also the order of their sections in the report."""


TOPICS: tuple[str, ...] = tuple(part.__module__.rpartition(".")[2] for part in Topics.__bases__)


def topics_in(package: str) -> dict[str, ModuleType]:
    """Returns each topic's module in one layer, in order. A topic without rules has none in `findings`."""
    modules = {topic: f"{package}.{topic}" for topic in TOPICS}
    return {topic: import_module(name) for topic, name in modules.items() if find_spec(name)}
