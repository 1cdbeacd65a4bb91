"""One stored run, as the history page sees it."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.render.shared.text import day
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.changes import Change, SinceLastRun, has_drop
from reportgen.result.drift import Drift
from reportgen.result.scores import MetricInfo


def _psi(drift: Drift) -> Interval:
    """Returns the PSI with its interval."""
    return Interval(value=drift.psi, low=drift.low, high=drift.high)


@dataclass(frozen=True, eq=False)
class Run:
    """A run's result, with its place in the history."""

    number: int
    result: Result
    links: Mapping[str, str]
    """The address of each of its reports, by suffix."""
    comparable: bool
    """It asks the same question as the latest run."""
    score: Interval | None
    """Its score on the latest run's headline metric."""
    is_restated: bool = False
    """Another run of the same period has taken its place."""

    @property
    def date(self) -> str:
        """Its period, or else the day on which it was made."""
        return self.result.review.period or day(self.result.provenance.created)

    @property
    def estimate(self) -> Interval | None:
        """The estimated score of a run without outcomes."""
        if self.result.data.scored == "unlabelled" and self.result.expected:
            return self.result.expected[0]
        return None

    @property
    def psi(self) -> Interval | None:
        """The population stability index of the model's output."""
        return next((_psi(drift) for drift in self.result.drift if drift.is_output), None)

    @property
    def psi_by_column(self) -> dict[str, Interval]:
        """The population stability index of each watched column."""
        return {drift.column: _psi(drift) for drift in self.result.drift if not drift.is_output}

    @property
    def broken(self) -> list[str]:
        """The watched columns that seemed broken, unless that was waived."""
        return self.result.broken_columns

    @property
    def drop(self) -> tuple[SinceLastRun, list[MetricInfo]] | None:
        """The comparison in which its audit found a drop, and the metrics that fell."""
        result = self.result
        for since in (
            filter(None, (result.since_last_run, result.since_reference)) if self.has_dropped else ()
        ):
            # Before the sixth format the metrics were not stored, and any clear fall could be a drop.
            names = (
                since.dropped if result.drop_criteria else [c.metric for c in since.changes if self.fell(c)]
            )
            if names:
                return since, [result.metric(name) for name in names]
        return None

    @property
    def fallen(self) -> list[MetricInfo]:
        """The metrics in which its audit found a drop."""
        return self.drop[1] if self.drop else []

    def fell(self, change: Change) -> bool:
        """Returns whether the model's part of the change is clearly for the worse."""
        part, metric = change.model, self.result.metric(change.metric)
        is_clear = part is not None and metric.direction is not None and part.clearly_differs_from(0)
        return bool(is_clear and part and metric.sign * (part.value or 0) < 0)

    @property
    def oe_ratio(self) -> Interval | None:
        """The events that happened over those that the probabilities led one to expect."""
        return self.result.calibration.overall if self.result.calibration else None

    @property
    def is_sudden(self) -> bool:
        """Whether it is clearly worse than the run just before it, in a metric that dropped."""
        since = self.result.since_last_run
        metrics = self.fallen or self.result.metrics
        worse = {change.metric for change in since.changes if change.outcome == "worse"} if since else set()
        return any(metric.name in worse for metric in metrics)

    @property
    def has_dropped(self) -> bool:
        """Whether its audit found a drop in performance."""
        return has_drop(self.result.findings)

    @property
    def is_sliding(self) -> bool:
        """Whether the run leans towards a drop, even if that is not yet clear.

        It does if the model's part of the headline's change is a loss of at least half its margin of error.
        """
        change = self.headline_change(self.result.since_reference or self.result.since_last_run)
        of_model = change.model if change else None
        if of_model is None or of_model.value is None or of_model.ends is None:
            return False
        low, high = of_model.ends
        loss, margin = -self.result.headline.sign * of_model.value, (high - low) / 2
        return loss >= margin / 2

    def headline_change(self, since: SinceLastRun | None) -> Change | None:
        """Returns the change of the headline metric in one of the run's comparisons, if it has one."""
        changes = since.changes if since else []
        return next((change for change in changes if change.metric == self.result.headline.name), None)

    @property
    def warnings(self) -> list[str]:
        """The codes of its warnings and critical findings that were not waived, gravest first."""
        standing = (finding for finding in self.result.ranked_findings() if finding.waived is None)
        return list(dict.fromkeys(finding.code for finding in standing if finding.severity != "note"))
