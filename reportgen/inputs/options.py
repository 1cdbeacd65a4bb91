"""The parts of the settings that the steps of reading need. Each field is the option of the same name."""

from dataclasses import dataclass, fields
from typing import Any, Self

from reportgen.settings import Settings


@dataclass(frozen=True, eq=False)
class _PartOfSettings:
    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Returns the record with each field copied from the option of its name."""
        return cls(**{field.name: getattr(settings, field.name) for field in fields(cls)})


@dataclass(frozen=True, eq=False)
class SourceOptions(_PartOfSettings):
    """Where the tables are. A table may be a path, a glob, a frame or an array."""

    data: Any = None
    test: Any = None
    truth_from: Any = None
    database_env: str | None = None
    query: str | None = None


@dataclass(frozen=True, eq=False)
class FormatOptions(_PartOfSettings):
    """How the tables are written."""

    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    model_column: str | None = None
    """If it is `file`, each file of a glob gets a column of that name, which says whose file it is."""


@dataclass(frozen=True, eq=False)
class ColumnOptions(_PartOfSettings):
    """Which column plays which role, and which rows count.

    A column is given by its name or as its values; `columns/given.py` reads the forms that this takes.
    """

    truth: Any
    score: Any
    pred: Any
    item_score: Any
    measure: Any
    checked: Any
    metric: tuple[Any, ...]
    """The first may name the measure that leads the report."""
    lower_is_better: bool
    quantile: Any
    model_column: str | None
    id: Any
    count: Any
    weight: Any
    follow_up: Any
    exposure: Any
    cluster: Any
    time: Any
    fold: Any
    by: Any
    protected: Any
    grade: Any
    search: Any
    watch: Any
    features: Any
    exclude: Any
    where: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class EngineOptions(_PartOfSettings):
    """What else bears on how an engine may count or sample a large table."""

    seed: int = 0
    threshold: float | None = None
    score_type: str | None = None
    require: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class ModelOptions(_PartOfSettings):
    """The fitted models and recipes, and what may be done to load them."""

    data: Any
    """If it is a tensor, a function is given tensors."""
    model: Any
    estimator: Any
    classes: Any
    exposure: Any
    trust: tuple[str, ...]
    allow_pickle: bool


@dataclass(frozen=True, eq=False)
class ReviewOptions(_PartOfSettings):
    """What says which model is under review, and what depends on that choice."""

    review: str | None
    given: tuple[str, ...]
    """The names of the options that the user gave, in their order."""
    pred: Any
    model_column: str | None
    data: Any
    require: tuple[str, ...]
    history: Any
    reference: Any
