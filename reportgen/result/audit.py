"""The whole result of an audit: everything that a report shows."""

from typing import Literal, get_args

from reportgen.result.base import Interval, Record, Severity, TaskName, Verdict
from reportgen.result.breaks import Break
from reportgen.result.comparison import Comparison
from reportgen.result.data import ModelInfo
from reportgen.result.drift import PENDING_LABELS
from reportgen.result.performance import Baseline
from reportgen.result.provenance import Comment, Provenance, Review, UnusedOption
from reportgen.result.scores import Estimate, MetricInfo
from reportgen.result.stability import RefitComparison, RefitScore
from reportgen.result.topics import Topics
from reportgen.result.verdicts import Check, Finding, Requirement
from reportgen.wording import N_, _

_HARDLY_ANY = 0.25
"""A class is rare, and hardly found, below this share."""


class Subject(Record):
    """What was audited, and the verdict. These fields come first in the stored JSON."""

    schema_version: Literal[1, 2, 3, 4, 5, 6] = 6
    task: TaskName
    rows: int
    """This many rows were scored."""
    verdict: Verdict | None = None
    """This is the worst verdict of the requirements, or None if there are none."""
    reviewed: str
    """This is the name of the model under review. The other models are its rivals."""
    models: list[ModelInfo]
    metrics: list[MetricInfo]
    """The first metric is the headline."""


class Result(Topics, Subject):
    """The whole result of an audit. Records that name no model are about the model under review."""

    findings: list[Finding] = []
    """The gravest findings come first, and waived ones last."""
    checks: list[Check] = []
    """Every rule that bears on this audit has one, whether or not it found anything."""
    requirements: list[Requirement] = []
    unused_options: list[UnusedOption] = []
    review: Review = Review()
    comments: list[Comment] = []
    provenance: Provenance

    @property
    def headline(self) -> MetricInfo:
        """Returns the metric that leads the report."""
        return self.metrics[0]

    @property
    def rows_in_all(self) -> int:
        """Returns the size of the sample, of which any advice to audit more rows is a multiple.

        A holdout grows only as its whole table does, so the other rows count too. A test set stands alone.
        """
        training = self.data.training_rows or 0
        if self.data.scored == "holdout":
            return self.rows + training + self.data.drop_reasons.get("across the cut", 0)
        return self.rows or training

    def metric(self, name: str) -> MetricInfo:
        """Returns the description of one of the audit's metrics."""
        return next(info for info in self.metrics if info.name == name)

    def estimate(self, metric: str, model: str | None = None) -> Estimate | None:
        """Returns the overall score that is judged, by default of the model under review.

        Where recipes are judged, that is the expected score, and `fit_estimate` gives the held-out one.
        """
        wanted = (metric, model or self.reviewed, None)
        return next((e for e in self.estimates if (e.metric, e.model, e.slice) == wanted), None)

    def fit_estimate(self, metric: str, model: str | None = None) -> Estimate | None:
        """Returns one fit's score on all the scored rows, which the slices and the curves are about."""
        if not self.judges_recipes:
            return self.estimate(metric, model)
        wanted = (metric, model or self.reviewed)
        return next((e for e in self.fit_estimates if (e.metric, e.model) == wanted), None)

    @property
    def judges_recipes(self) -> bool:
        """Returns whether the overall estimates are recipes' expected scores, and not single fits' scores."""
        return self.judged == "recipe"

    def runs_of(self, model: str | None) -> list[str]:
        """Returns the names of a model's training runs, or none if it is not a group of runs."""
        return next((info.runs for info in self.models if info.name == model), [])

    def refit(self, metric: str, model: str | None = None) -> RefitScore | None:
        """Returns a recipe's scores across its refits, by default of the model under review."""
        wanted = (metric, model or self.reviewed)
        return next((r for r in self.refits if (r.metric, r.model) == wanted), None)

    def score(self, metric: str, model: str | None = None) -> Interval | None:
        """Returns the estimate on the scored rows, or for a recipe without any, its expected score."""
        refit = self.refit(metric, model)
        return self.estimate(metric, model) or (refit.expected if refit else None)

    def contests(self) -> list[Comparison | RefitComparison]:
        """Returns one comparison of the reviewed model with each rival, for each metric.

        Those of the refits stand in where two recipes have no other. Before the fifth format they came first,
        except with a test set.
        """
        refitted = (
            [c for c in self.stability.comparisons if c.model == self.reviewed] if self.stability else []
        )
        refits_come_first = self.schema_version < 5 and self.data.scored != "test"
        preferred: list[Comparison | RefitComparison] = (
            [*refitted, *self.comparisons] if refits_come_first else [*self.comparisons, *refitted]
        )
        chosen: dict[tuple[str, str], Comparison | RefitComparison] = {}
        for comparison in preferred:
            chosen.setdefault((comparison.against, comparison.metric), comparison)
        return list(chosen.values())

    def baseline(self, metric: str) -> Baseline | None:
        """Returns what a model that ignores its input scores on the metric, if that is known."""
        return next((b for b in self.baselines if b.metric == metric), None)

    @property
    def threshold(self) -> float | None:
        """Returns the score from which the model under review flags a row, if it has one."""
        return next((model.threshold for model in self.models if model.name == self.reviewed), None)

    @property
    def has_default_threshold(self) -> bool:
        """Returns whether a binary model's scores were cut at a threshold that nobody chose."""
        is_cut = self.data.prevalence is not None and self.threshold is not None
        return is_cut and "threshold" not in self.provenance.settings

    @property
    def has_idle_threshold(self) -> bool:
        """Returns whether nobody chose the threshold, and it puts nearly every row with the commoner class.

        Such a threshold is called idle: a default such as 0.5 with rare events finds hardly any of them, so
        the figures that rest on it say little about the model.
        """
        prevalence = self.data.prevalence.value if self.data.prevalence else None
        if prevalence is None or not (self.has_default_threshold and self.classification):
            return False
        return min(prevalence, 1 - prevalence) < _HARDLY_ANY and any(
            (scores.recall.value or 0) < _HARDLY_ANY
            for scores in self.classification.per_class
            if (scores.label == self.data.positive) == (prevalence < 0.5)
        )

    def definition(self) -> dict[str, object]:
        """Returns what gives the metrics their meaning. Two runs compare only if they agree on all of it."""
        return {
            N_("task"): self.task,
            N_("truth"): self.data.truth,
            N_("positive class"): self.data.positive,
            N_("list of quantiles"): self.data.levels,
            N_("correction by people's checks"): bool(self.judges),
            N_("weight column"): self.data.own_weight,
            N_("exposure column"): self.data.exposure,
            N_("horizon"): self.data.horizon,
            N_("list of competing events"): sorted(self.data.competing),
            N_("estimate"): "from refits" if self.data.scored == "none" else "from scored rows",
        }

    def differences_from(self, other: "Result") -> list[str]:
        """Returns the parts of the definition that differ. A column's name counts in any letter case."""
        here, there = self.definition(), other.definition()
        return [name for name in here if str(here[name]).casefold() != str(there[name]).casefold()]

    @property
    def model_label(self) -> str:
        """Returns the name of the model under review for readers, with its version."""
        name, version = self.review.model_name or self.reviewed, self.review.model_version
        return _("{name} (version {version})", name=name, version=version) if version else name

    @property
    def is_monitored(self) -> bool:
        """Returns whether the audit has a history or a reference to compare with."""
        return self.provenance.has_history or self.since_reference is not None

    @property
    def stands_for_its_rows(self) -> bool:
        """Returns whether the run has outcomes, and not only those of an odd part of the rows."""
        return self.data.scored != "unlabelled" and not any(f.code == PENDING_LABELS for f in self.doubts())

    @property
    def standing_breaks(self) -> list[Break]:
        """Returns the breaks, unless the outcomes have shown that the cases really are all of one kind."""
        allowed_for = {since.allows_for for since in (self.since_last_run, self.since_reference) if since}
        is_borne_out = any(found.column in allowed_for and not found.is_waived for found in self.breaks)
        return [] if is_borne_out else self.breaks

    @property
    def broken_columns(self) -> list[str]:
        """Returns the watched columns that seem broken, unless the user has waived that."""
        return [found.column for found in self.standing_breaks if not found.is_waived]

    def is_like(self, other: "Result") -> bool:
        """Returns whether both runs are of one model, and their metrics mean the same."""
        return not self.differences_from(other) and self.has_model_of(other)

    def has_model_of(self, other: "Result") -> bool:
        """Returns whether both runs review one model. A version that is not given is not known to differ."""
        versions = {run.review.model_version for run in (self, other)}
        return self.reviewed.casefold() == other.reviewed.casefold() and len(versions - {None}) <= 1

    def has_classes_of(self, other: "Result") -> bool:
        """Returns whether both runs have the same classes, in the same order."""
        return [c.label for c in self.data.classes] == [c.label for c in other.data.classes]

    def has_data_of(self, other: "Result") -> bool:
        """Returns whether both runs audited the same data."""
        return bool(self.provenance.hashes() & other.provenance.hashes())

    def is_about_rival(self, finding: Finding) -> bool:
        """Returns whether the finding is about a model other than the one under review."""
        return finding.model not in (None, self.reviewed)

    def doubts(self) -> list[Finding]:
        """Returns the findings that keep every requirement from passing."""
        return [f for f in self.findings if f.doubts_audit and not f.waived and not self.is_about_rival(f)]

    def ranked_findings(self) -> list[Finding]:
        """Returns the findings with the gravest first and waived ones last, and rivals' after their
        equals."""
        gravity = get_args(Severity).index
        return sorted(
            self.findings, key=lambda f: (f.waived is not None, gravity(f.severity), self.is_about_rival(f))
        )
