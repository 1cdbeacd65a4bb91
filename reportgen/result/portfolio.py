"""Records of where several models stand, which `reportgen history` writes as JSON."""

from typing import Literal

from reportgen.result.base import Code, Record, Severity, Verdict

Trend = Literal["dropped", "worse", "steady", "better"]


class Point(Record):
    """One run's score on the headline metric."""

    period: str
    """This is its period, or else the day on which it was made."""
    value: float
    low: float | None = None
    high: float | None = None
    verdict: Verdict | None = None


class OpenWarning(Record):
    """A warning or a critical finding of the latest run that was not waived."""

    code: Code
    severity: Severity
    message: str
    since: str
    """Every recent run from this period on has had it."""


class Standing(Record):
    """Where one model stands, by its history."""

    name: str
    """No other model of the portfolio has this name."""
    owner: str | None = None
    version: str | None = None
    period: str | None = None
    """This is the latest run's period, if it has one."""
    audited: str | None = None
    """The latest run was made at this time, in UTC."""
    runs: int = 0
    verdict: Verdict | None = None
    unmet: list[str] = []
    """These requirements did not pass in the latest run, the failed ones first."""
    overdue: bool = False
    due: str | None = None
    """The next run is expected on this day. It is None if the runs show no rhythm yet."""
    rhythm_days: float | None = None
    metric: str | None = None
    metric_label: str | None = None
    scores: list[Point] = []
    """These are the recent runs that have a score and ask the same question, the oldest first."""
    trend: Trend | None = None
    """"dropped" means that the last scored run found a drop. The others compare it with the run before."""
    warnings: list[OpenWarning] = []
    problem: str | None = None
    """If set, this says why the history, or its latest run, could not be read."""
    reports: dict[str, str] = {}
    """These are the links to the latest run's reports, by suffix."""

    @property
    def is_critical(self) -> bool:
        """Whether a critical finding is open."""
        return any(warning.severity == "critical" for warning in self.warnings)

    @property
    def concerns(self) -> tuple[bool, ...]:
        """Whether it has each reason for concern, the gravest first."""
        return (
            self.verdict == "fail",
            self.is_critical,
            self.problem is not None,
            self.overdue,
            self.trend == "dropped",
            self.verdict == "inconclusive",
            bool(self.warnings),
        )


class Portfolio(Record):
    """Several models' standings."""

    created: str
    """The time, in ISO 8601 and UTC, by which a model is judged overdue."""
    language: str = "en"
    models: list[Standing]
    """The worst come first."""
