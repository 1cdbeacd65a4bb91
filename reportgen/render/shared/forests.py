"""The data of forest plots, which `templates/forests.html` draws: one metric, for each model or slice."""

from dataclasses import dataclass

from reportgen.render.shared.bars import Scale, scale_for
from reportgen.result.audit import Result
from reportgen.result.comparison import Comparison
from reportgen.result.scores import Estimate, MetricInfo, Slice
from reportgen.result.slices import SliceCalibration, SliceGap


@dataclass(frozen=True)
class ForestRow:
    """A score, and its difference from the model under review or from the other rows."""

    estimate: Estimate | SliceCalibration | None
    difference: Comparison | SliceGap | None


@dataclass(frozen=True)
class Forest:
    """One metric for every model, or for every slice."""

    info: MetricInfo
    cells: dict[str | Slice, ForestRow]
    reference: float | None
    """Where the upright line stands, which is usually the model's score on all rows."""

    @property
    def scale(self) -> Scale:
        """The track that holds every estimate and the upright line."""
        estimates = [cell.estimate for cell in self.cells.values()]
        return scale_for([self.reference, *estimates], (self.info.lowest, self.info.highest))

    @property
    def differences(self) -> list[Comparison | SliceGap]:
        """The differences of the rows that have one."""
        return [cell.difference for cell in self.cells.values() if cell.difference]

    @property
    def family(self) -> int:
        """The number of comparisons for which the differences' intervals are widened."""
        return max((difference.family for difference in self.differences), default=1)

    @property
    def only_column(self) -> str | None:
        """The column that makes all the slices, or None if they come from several."""
        columns = {key.column for key in self.cells if isinstance(key, Slice)}
        return columns.pop() if len(columns) == 1 else None


@dataclass(frozen=True)
class Forests:
    """The forest of the metric on which a topic is judged, and those of the other metrics."""

    leading: Forest | None
    others: list[Forest]

    @classmethod
    def led_by_first(cls, forests: list[Forest]) -> "Forests":
        """Returns the forests with the first as the leading one."""
        return cls(forests[0] if forests else None, forests[1:])


def overall_score(result: Result, metric: str, model: str) -> float | None:
    """Returns the model's score on all rows, or None if it has none."""
    score = result.score(metric, model)
    return score.value if score else None
