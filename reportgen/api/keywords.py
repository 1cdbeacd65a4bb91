"""The keywords of `audit`, for editors and type checkers. `Settings` defines and checks them."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from reportgen.result.base import TaskName
from reportgen.result.periods import Unit
from reportgen.settings import ScoreType

PathName = str | PathLike[str]
Texts = str | Sequence[str]


class Keywords(TypedDict, total=False):
    """The type of each keyword, in the order of the fields of `Settings`."""

    test: Any
    truth_from: Any
    id: Any
    model_column: str | None
    where: Texts
    count: Any
    task: TaskName | None
    positive: Any
    classes: Any
    class_names: Any
    drop_truth: Any
    by: Any
    cluster: Any
    fold: Any
    time: Any
    weight: Any
    follow_up: Any
    horizon: float | None
    competing: Any
    exposure: Any
    sheet: str | int | None
    encoding: str | None
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy"] | None
    letter_case: Literal["keep", "ignore"] | None
    database_env: str | None
    query: str | None
    score: Any
    score_type: ScoreType | None
    pred: Any
    item_score: Any
    measure: Any
    checked: Any
    lower_is_better: bool
    quantile: Any
    model: Any
    estimator: Any
    runs: Any
    review: str | None
    threshold: float | None
    features: Any
    exclude: Any
    trust: Texts
    allow_pickle: bool
    protected: Any
    favourable: Literal["flagged", "unflagged"] | None
    cost: str | Mapping[str, float]
    grade: Any
    search: Any
    explain: int
    monotone: Mapping[Any, str | int] | Texts
    metric: Any
    method: Literal["auto", "bca", "percentile"]
    resamples: int
    confidence: float
    seed: int
    refits: int
    holdout: float
    subsample: bool
    train_size: float | Sequence[float]
    sweep: str | Mapping[str, Sequence[Any]] | None
    vary_model_seed: bool
    jobs: int | None
    time_budget: float | None
    scheduler: str | None
    require: Texts
    waive: Mapping[str, str] | Texts
    history: PathName | None
    reference: Any
    period: str | int | None
    each: Unit | None
    watch: Any
    title: str | None
    language: str
    cases: str | None
    events: str | None
    logo: PathName | None
    model_name: str | None
    model_version: str | int | None
    owner: str | None
    intended_use: str | None
    data_source: str | None
    known_limits: Texts
    sign_off: Texts
    out: PathName | Sequence[PathName]
    comment: Mapping[str, PathName] | Texts
    standard: Texts
    export: PathName | None
    mistakes: PathName | None
    summary: bool
    paper: Literal["a4", "letter"]
    templates: PathName | None
    quiet: bool
