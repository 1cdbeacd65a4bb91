"""The members of a fitted scikit-learn ensemble, and what each predicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.inputs.dataset import Target
from reportgen.inputs.models.predict import class_codes
from reportgen.inputs.models.wrapped import learns_nothing, unwrapped
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.wording import N_, _

_KINDS = {
    "BaseForest": "forest",
    "BaseBagging": "bagging",
    "_BaseVoting": "voting",
    "_BaseStacking": "stacking",
    "BaseWeightBoosting": "boosting",
}
_MEMBER_NAMES = {"forest": N_("tree {number}"), "boosting": N_("round {number}")}


@dataclass(frozen=True, eq=False)
class Core:
    """The model inside pipelines, searches and frozen wrappers, and the steps that lead to it."""

    estimator: Any
    steps: tuple[Any, ...] = ()

    @classmethod
    def of(cls, estimator: Any) -> "Core":
        """Returns the model inside the estimator, with the transformers that its features pass first."""
        steps: list[Any] = []
        estimator = unwrapped(estimator)
        while hasattr(estimator, "steps"):
            *earlier, (_name, last) = estimator.steps
            estimator = unwrapped(last)
            steps += [step for _name, step in earlier if hasattr(step, "transform")]
        return cls(estimator, tuple(steps))

    def transform(self, features: Any) -> Any:
        """Returns the features as the inner model receives them."""
        for step in self.steps:
            features = step.transform(features)
        return features


@dataclass(frozen=True, eq=False)
class Averaged:
    """The numbers or probabilities whose weighted mean is the ensemble's prediction."""

    outputs: Floats
    """(members, rows), and with more than two classes a last axis over them."""
    shares: Floats


@dataclass(frozen=True, eq=False)
class Members:
    """The members of one fitted ensemble, of a `kind` in `_KINDS`."""

    core: Core
    kind: str
    target: Target
    codes: Ints
    """Our code for each of the ensemble's classes."""

    @property
    def estimators(self) -> Sequence[Any]:
        return list(self.core.estimator.estimators_)

    @property
    def names(self) -> list[str]:
        """The user's names for the members, or numbered ones such as "tree 1"."""
        if self.kind in ("voting", "stacking"):
            return [str(name) for name, member in self.core.estimator.estimators if member != "drop"]
        name = _MEMBER_NAMES.get(self.kind, N_("member {number}"))
        return [_(name, number=number) for number in range(1, len(self.estimators) + 1)]

    @property
    def vote_is_hypothetical(self) -> bool:
        """Whether the ensemble combines its members otherwise than by a vote or a mean."""
        return self.kind in ("boosting", "stacking")

    @property
    def averages(self) -> bool:
        """Whether the ensemble predicts the mean of its members' numbers or probabilities."""
        if self.vote_is_hypothetical or getattr(self.core.estimator, "voting", None) == "hard":
            return False
        return self.target.task.predicts_numbers or all(hasattr(m, "predict_proba") for m in self.estimators)

    def labels(self, features: Any) -> list[Array]:
        """Returns each member's class codes, or its numbers."""
        if self.target.task.predicts_numbers:
            return [
                np.asarray(member.predict(inputs), dtype=float).ravel()
                for member, inputs in self._each(features)
            ]
        code_type = np.int8 if len(self.target.classes) < 128 else np.int16
        return [self._labels_of(member, inputs).astype(code_type) for member, inputs in self._each(features)]

    def scores(self, features: Any, chosen: Ints) -> Floats:
        """Returns the probabilities of the members at these places, one member after another."""
        wanted = set(chosen.tolist())
        members = (pair for place, pair in enumerate(self._each(features)) if place in wanted)
        return np.stack([self._probabilities(member, inputs) for member, inputs in members])

    def averaged(self, features: Any) -> Averaged:
        """Returns the members' numbers or probabilities, and each one's share in their mean."""
        if self.target.task.predicts_numbers:
            outputs = self.labels(features)
        else:
            outputs = [self._probabilities(member, inputs) for member, inputs in self._each(features)]
        shares = np.ones(len(outputs))
        weights = getattr(self.core.estimator, "weights", None)
        if weights is not None:
            pairs = zip(self.core.estimator.estimators, weights, strict=True)
            shares = np.array([weight for (_name, member), weight in pairs if member != "drop"], dtype=float)
        return Averaged(np.stack(outputs), shares / shares.sum())

    def _each(self, features: Any) -> Iterator[tuple[Any, Any]]:
        """Yields each member, with the features in the form that it was fitted on."""
        features = self.core.transform(features)
        if self.kind not in ("voting", "stacking"):
            features = features.tocsr() if hasattr(features, "tocsr") else np.asarray(features)
        if self.kind == "forest":
            features = features.astype(np.float32)  # else each tree converts them again
        columns = getattr(self.core.estimator, "estimators_features_", None)
        for place, member in enumerate(self.estimators):
            yield member, features if columns is None else features[:, columns[place]]

    def _labels_of(self, member: Any, features: Any) -> Array:
        """Returns one member's class codes, at the user's threshold if there is one."""
        cut = self.target.threshold
        if cut is not None and self.target.task.has_positive_class and self.averages:
            return self._probabilities(member, features) >= cut
        return self._our_codes(member, np.asarray(member.predict(features)).ravel())

    def _probabilities(self, member: Any, features: Any) -> Floats:
        """Returns the member's probabilities. One that has none gives all to its label, as in a vote."""
        columns = np.zeros((np.shape(features)[0], len(self.target.classes)))
        if hasattr(member, "predict_proba"):
            columns[:, self._our_codes(member, np.asarray(member.classes_))] = member.predict_proba(features)
        else:
            labels = self._our_codes(member, np.asarray(member.predict(features)).ravel())
            columns[np.arange(len(columns)), labels] = 1
        return columns[:, 1] if self.target.task.has_positive_class else columns

    def _our_codes(self, member: Any, labels: Array) -> Ints:
        """Returns our class codes for a member's labels.

        Most members are fitted on positions among the ensemble's classes. Those of a booster, and those that
        were fitted beforehand, keep the labels themselves.
        """
        ensemble = self.core.estimator
        if self.kind == "boosting" or getattr(ensemble, "cv", None) == "prefit" or learns_nothing(member):
            labels = np.searchsorted(ensemble.classes_, labels)
        return self.codes[labels.astype(np.intp)]


def members_of(estimator: Any, target: Target, *, on_codes: bool = False) -> Members | None:
    """Returns the members, or None for a model that is not an ensemble of at least two whole models."""
    core = Core.of(estimator)
    kind = _kind_of(core.estimator)
    if kind is None or len(getattr(core.estimator, "estimators_", ())) < 2:
        return None
    if target.task.predicts_numbers:
        return Members(core, kind, target, np.zeros(0, dtype=np.intp))
    if not hasattr(core.estimator, "classes_"):
        return None
    return Members(
        core, kind, target, class_codes(np.asarray(core.estimator.classes_), target, on_codes=on_codes)
    )


def is_bagged(estimator: Any) -> bool:
    """Returns whether the model already averages fits on resampled rows or columns."""
    core = Core.of(estimator).estimator
    is_forest = type(core).__name__.startswith("XGBRF") or getattr(core, "boosting_type", None) == "rf"
    return is_forest or _kind_of(core) in ("forest", "bagging")


def _kind_of(estimator: Any) -> str | None:
    """Returns the kind of ensemble, from the names of its base classes: scikit-learn need not be imported."""
    return next((_KINDS[base.__name__] for base in type(estimator).__mro__ if base.__name__ in _KINDS), None)
