"""Every option, defined once: the flag `--train-size` is the TOML key and the keyword `train_size`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, WrapValidator

from reportgen.result.base import TaskName
from reportgen.result.importance import Direction
from reportgen.result.periods import Unit, checked_period
from reportgen.result.provenance import StandardName
from reportgen.result.thresholds import Costs
from reportgen.urls import Url
from reportgen.wording import LANGUAGES

MAX_RESAMPLES = 1_000_000
MODEL_OPTIONS = {"score", "pred", "item_score", "measure", "quantile", "model", "estimator"}
TABLE_OPTIONS = ("data", "test", "truth_from", "reference")
CODE_OPTIONS = ("model", "estimator", "metric")
"""These may name a saved model, or code to run."""

ScoreType = Literal["probability", "percent", "logit", "confidence", "rank", "reversed"]
T = TypeVar("T")

_DIRECTIONS = {"up": "up", "1": "up", "+1": "up", "down": "down", "-1": "down"}
_BETWEEN_DIRECTIONS = re.compile(r"(?:(?<==up)|(?<==down))\s*,", re.IGNORECASE)


@dataclass(frozen=True)
class Option:
    """How a setting appears as a flag and in the documentation."""

    group: str
    metavar: str | None
    help: str
    repeats: bool = False


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _in_lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    """Not fractions: by now version 1.10 would have become 1.1."""
    return str(value) if isinstance(value, int | date) and not isinstance(value, bool) else value


def as_waivers(value: Any) -> Any:
    """`CODE=REASON`, once or several times, as a dictionary."""
    if not all(isinstance(item, str) for item in _as_list(value)):
        return value
    return {code.strip(): why for code, _, why in (item.partition("=") for item in _as_list(value))}


def _as_costs(value: Any) -> Any:
    """`fn=5,fp=1` as a dictionary."""
    if value and all(isinstance(item, str) for item in _as_list(value)):
        pairs = [pair.partition("=") for item in _as_list(value) for pair in item.split(",") if pair.strip()]
        if not all(sign for _, sign, _ in pairs):
            raise ValueError("write it like fn=5,fp=1, with a point for decimals and no commas in a number")
        if len({kind.strip().lower() for kind, _, _ in pairs}) < len(pairs):
            raise ValueError("it gives one kind of mistake two costs")
        value = {kind: amount.strip() for kind, _, amount in pairs}
    return {str(kind).strip().lower(): x for kind, x in value.items()} if isinstance(value, dict) else value


def _check_costs(costs: dict[str, float]) -> dict[str, float]:
    """Returns the costs, or raises if one is missing, unknown or huge, or a mistake would pay."""
    if costs and not {"fn", "fp"} <= costs.keys() <= Costs.model_fields.keys():
        raise ValueError(
            "give fn, a missed case, and fp, a false alarm, as in fn=5,fp=1; tp and tn may follow"
        )
    if costs and (costs["fn"] <= costs.get("tp", 0) or costs["fp"] <= costs.get("tn", 0)):
        raise ValueError("each mistake must cost more than the right decision, which is 0 unless given")
    if any(abs(amount) > 1e15 for amount in costs.values()):
        raise ValueError("a cost is too large; use a larger unit")
    return costs


def _as_directions(value: Any) -> Any:
    """`COL=up` or `COL=down`, once or several times, as a dictionary. A booster's 1 and -1 serve too."""
    if all(isinstance(item, str) for item in _as_list(value)):
        # A comma parts two of them only after a direction, so a column's name may hold one.
        items = [part for item in _as_list(value) for part in _BETWEEN_DIRECTIONS.split(item)]
        value = [item.rpartition("=")[::2] for item in items]
    elif isinstance(value, Mapping):
        value = value.items()
    else:
        raise ValueError("write it like income=up or debt=down")
    directions: dict[str, str] = {}
    for column, word in value:
        name, direction = str(column).strip(), _DIRECTIONS.get(str(word).strip().lower())
        if not name or direction is None:
            raise ValueError("write it like income=up or debt=down")
        if directions.setdefault(name, direction) != direction:
            raise ValueError(f"it gives {name} both directions")
    return directions


def as_comments(value: Any) -> Any:
    """`SECTION=FILE`, once or several times, or a dictionary of them, as a list of such texts."""
    items = _as_list(value)
    if isinstance(value, Mapping):
        items = [f"{section}={file}" for section, files in value.items() for file in _as_list(files)]
    if not all(isinstance(item, str) and all(map(str.strip, item.partition("="))) for item in items):
        raise ValueError("name a section and a Markdown file, as in conclusion=opinion.md")
    return items


def _is_unset(value: Any) -> bool:
    return value is None or value is False or (isinstance(value, tuple | list | dict) and not value)


def _check_language(language: str) -> str:
    if language not in LANGUAGES:
        raise ValueError(f"it should be one of {', '.join(LANGUAGES)}")
    return language


Word = Annotated[str, Field(min_length=1, max_length=40)] | None
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
Text = Annotated[str, BeforeValidator(_as_text)]
ANY_CASE = BeforeValidator(_in_lower_case)
ALL_CORES = BeforeValidator(lambda jobs: None if str(jobs) == "-1" else jobs)  # as in scikit-learn
if TYPE_CHECKING:
    PathOrUrl = Path | Url
else:  # a union would report each mistake twice
    PathOrUrl = Annotated[Path, WrapValidator(lambda x, as_path: x if isinstance(x, Url) else as_path(x))]


class Settings(BaseModel):
    """What to audit, and how. Fields typed `Any` take names, arrays or objects; `inputs` checks them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    data: Annotated[
        Any, Option("Data", "DATA", "The table: a path, a glob, a URL, or - for standard input.")
    ] = None
    truth: Annotated[
        Any, Option("Data", "COL", "What really happened; COL,COL,... for one-hot or several labels.")
    ] = None
    test: Annotated[Any, Option("Data", "FILE", "Score these rows; DATA then only trains.")] = None
    truth_from: Annotated[Any, Option("Data", "FILE", "Read the truth from this table, matched by id.")] = (
        None
    )
    id: Annotated[
        Any, Option("Data", "COL[,COL]", "What identifies a case; rows that share it are repeats.")
    ] = None
    model_column: Annotated[
        Text | None,
        Option("Data", "COL", "A long table: each value is a model. With a glob, file is one too."),
    ] = None
    where: Annotated[
        OneOrMore[str], Option("Data", "COL=VALUE", "Keep these rows; also !=, <, <=, > and >=.", True)
    ] = ()
    count: Annotated[Any, Option("Data", "COL", "Each row stands for this many identical rows.")] = None
    task: Annotated[
        TaskName | None, ANY_CASE, Option("Data", None, "The kind of problem, where it is not plain.")
    ] = None
    positive: Annotated[Any, Option("Data", "LABEL", "The class that a binary score is about.")] = None
    classes: Annotated[
        Any,
        Option(
            "Data",
            "A,B,...",
            "The class of each probability column or of a booster's codes, or a scale's order.",
        ),
    ] = None
    class_names: Annotated[
        Any,
        Option("Data", "A,B,...", "The report's names for the classes 0, 1, ...; or CODE=NAME,CODE=NAME."),
    ] = None
    drop_truth: Annotated[
        OneOrMore[Any], Option("Data", "LABEL", "Leave out rows with this truth, such as draws.", True)
    ] = ()
    by: Annotated[Any, Option("Data", "COL", "Report each slice of this column.", True)] = None
    cluster: Annotated[
        Any,
        Option(
            "Data",
            "COL[,COL]",
            "Rows that belong together; by default repeats are found, and none stops that.",
        ),
    ] = None
    fold: Annotated[
        Any, Option("Data", "COL[,COL]", "The fold, and the repeat, of predictions from cross-validation.")
    ] = None
    time: Annotated[Any, Option("Data", "COL", "When each row happened.")] = None
    weight: Annotated[Any, Option("Data", "COL", "Sampling weights; they affect scoring only.")] = None
    follow_up: Annotated[
        Any, Option("Data", "COL", "How long each row was followed; the truth is whether the event was seen.")
    ] = None
    horizon: Annotated[
        float | None, Field(gt=0), Option("Data", "T", "The score is the risk by this time of the follow-up.")
    ] = None
    competing: Annotated[
        OneOrMore[Any],
        Option("Data", "LABEL", "A truth that rules the event out, such as another death.", True),
    ] = ()
    exposure: Annotated[
        Any, Option("Data", "COL", "The truth is a count or an amount over this; predictions are rates.")
    ] = None

    sheet: Annotated[Text | None, Option("Reading", "NAME", "The sheet of a workbook.")] = None
    encoding: Annotated[str | None, Option("Reading", "NAME", "The text encoding, if not UTF-8.")] = None
    decimal: Annotated[
        Literal[".", ","] | None, Option("Reading", None, "The decimal mark, where 1,234 reads two ways.")
    ] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        ANY_CASE,
        Option("Reading", None, "Day or month first, where both would fit."),
    ] = None
    letter_case: Annotated[
        Literal["keep", "ignore"] | None,
        ANY_CASE,
        Option("Reading", None, "Whether labels such as a and A differ, where both are in use."),
    ] = None
    database_env: Annotated[
        str | None, Option("Reading", "VAR", "The environment variable that holds a SQLAlchemy URL.")
    ] = None
    query: Annotated[str | None, Option("Reading", "SQL", "The query that gives the table.")] = None

    score: Annotated[
        Any, Option("Models", "[NAME=]COL", "A probability or ranking; COL,COL,... for one per class.", True)
    ] = None
    score_type: Annotated[
        ScoreType | None, ANY_CASE, Option("Models", None, "What the scores are, where it is not plain.")
    ] = None
    pred: Annotated[Any, Option("Models", "[NAME=]COL", "A predicted label or number.", True)] = None
    item_score: Annotated[
        Any, Option("Models", "[NAME=]COL", "A mark that each item already has; no truth is needed.", True)
    ] = None
    measure: Annotated[
        Any,
        Option(
            "Models", "COL[=lower]", "A mark of each item that is a metric of its own, by this name.", True
        ),
    ] = None
    checked: Annotated[
        Any,
        Option(
            "Models", "[NAME=]COL", "People's marks of random items, which correct the item scores.", True
        ),
    ] = None
    lower_is_better: Annotated[bool, Option("Models", None, "The item scores are costs or faults.")] = False
    quantile: Annotated[
        Any, Option("Models", "[NAME:]LEVEL=COL", "A predicted quantile, such as 0.9=high.", True)
    ] = None
    model: Annotated[Any, Option("Models", "[NAME=]SPEC", "A fitted model; never refitted.", True)] = None
    estimator: Annotated[
        Any, Option("Models", "[NAME=]SPEC", "A recipe, refitted on resampled training sets.", True)
    ] = None
    runs: Annotated[
        Any,
        Option("Models", "NAME=MODEL,...", "Training runs of one recipe, judged together as NAME.", True),
    ] = None
    review: Annotated[
        str | None, Option("Models", "NAME", "The model under review; else the first given.")
    ] = None
    threshold: Annotated[
        float | None, Option("Models", "X", "Positive means score >= X; 0.5 for probabilities.")
    ] = None
    features: Annotated[
        Any, Option("Models", "[NAME=]COL,...", "The columns that all models, or model NAME, use.", True)
    ] = None
    exclude: Annotated[
        Any, Option("Models", "[NAME=]COL,...", "Columns kept from all models, or from model NAME.", True)
    ] = None
    trust: Annotated[OneOrMore[str], Option("Models", "TYPE", "Trust this type in a .skops file.", True)] = ()
    allow_pickle: Annotated[
        bool, Option("Models", None, "Open pickle and joblib files, which can run any code.")
    ] = False

    protected: Annotated[
        Any,
        Option("Groups and decisions", "COL[=GROUP]", "Compare each group with GROUP, or the largest.", True),
    ] = None
    favourable: Annotated[
        Literal["flagged", "unflagged"] | None,
        ANY_CASE,
        Option("Groups and decisions", None, "Which decision a person wants; needed with protected groups."),
    ] = None
    cost: Annotated[
        dict[str, float],
        BeforeValidator(_as_costs),
        AfterValidator(_check_costs),
        Option("Groups and decisions", "fn=X,fp=Y", "What a missed case and a false alarm cost."),
    ] = {}
    grade: Annotated[
        Any,
        Option("Groups and decisions", "COL", "Back-test these rating grades, which are bands of the score."),
    ] = None
    search: Annotated[
        Any, Option("Groups and decisions", "COL,...|all", "Look for weak slices in these columns.", True)
    ] = None

    explain: Annotated[
        int,
        Field(ge=0, le=50),
        Option("What drives the model", "N", "Draw the effects of so many inputs; 0 skips importance too."),
    ] = 3
    monotone: Annotated[
        dict[str, Direction],
        BeforeValidator(_as_directions),
        Option(
            "What drives the model",
            "COL=up|down",
            "The prediction should only rise, or only fall, with this input.",
            True,
        ),
    ] = {}

    metric: Annotated[
        OneOrMore[Any], Option("Intervals", "NAME", "Report this metric; the first is the headline.", True)
    ] = ()
    method: Annotated[
        Literal["auto", "bca", "percentile"], ANY_CASE, Option("Intervals", None, "How intervals are made.")
    ] = "auto"
    resamples: Annotated[
        int, Field(ge=20, le=MAX_RESAMPLES), Option("Intervals", "N", "Bootstrap resamples.")
    ] = 2000
    confidence: Annotated[float, Field(gt=0, lt=1), Option("Intervals", "LEVEL", "Such as 0.95.")] = 0.95
    seed: Annotated[int, Field(ge=0), Option("Intervals", "N", "The seed of all randomness.")] = 0

    refits: Annotated[int, Field(ge=2, le=100_000), Option("Refits", "N", "Refits of each recipe.")] = 200
    holdout: Annotated[
        float, Field(ge=0, lt=1), Option("Refits", "SHARE", "Rows kept from training; 0 resamples them all.")
    ] = 0.25
    subsample: Annotated[
        bool, Option("Refits", None, "Draw 63.2% of the rows without replacement, so none is copied.")
    ] = False
    train_size: Annotated[
        OneOrMore[Annotated[float, Field(gt=0)]],
        Option("Refits", "N", "Rows, or a share, at which to draw a curve of bias and variance.", True),
    ] = ()
    sweep: Annotated[Any, Option("Refits", "PARAM=V1,V2,...", "Refit at each value of a parameter.")] = None
    vary_model_seed: Annotated[
        bool, Option("Refits", None, "Split variance into the data's part and the training's own randomness.")
    ] = False
    jobs: Annotated[
        int | None,
        Field(ge=1),
        ALL_CORES,
        Option("Refits", "N", "Cores to use; by default all, where that pays."),
    ] = None
    time_budget: Annotated[
        float | None,
        Field(gt=0),
        Option(
            "Refits", "SECONDS", "The longest for refits, even one that hangs; as long again for importance."
        ),
    ] = None
    scheduler: Annotated[str | None, Option("Refits", "ADDRESS", "Run refits on this Dask scheduler.")] = None

    require: Annotated[
        OneOrMore[str], Option("Verdict", "RULE", 'An acceptance criterion, such as "roc_auc>=0.8".', True)
    ] = ()
    waive: Annotated[
        dict[str, str],
        BeforeValidator(as_waivers),
        Option("Verdict", "CODE=REASON", "Waive a finding; the report shows why.", True),
    ] = {}
    history: Annotated[
        PathOrUrl | None,
        Option("Monitoring", "DIR", "Keep runs here, and compare with the last and the first."),
    ] = None

    reference: Annotated[
        Any, Option("Monitoring", "FILE", "Compare with this table of the same columns, or stored result.")
    ] = None
    period: Annotated[
        Annotated[Text, AfterValidator(checked_period)] | None,
        Option(
            "Monitoring", "LABEL", "The time that the data is about, such as 2027-03; it orders the history."
        ),
    ] = None
    each: Annotated[
        Unit | None,
        ANY_CASE,
        Option(
            "Monitoring", None, "Audit each period of the time column in turn, and add it to the history."
        ),
    ] = None
    watch: Annotated[
        Any,
        Option(
            "Monitoring", "COL,...|all", "Compare these columns' distributions with the earlier ones.", True
        ),
    ] = None

    title: Annotated[Text | None, Option("Review", "TEXT", "The report's title.")] = None
    language: Annotated[
        str,
        ANY_CASE,
        AfterValidator(_check_language),
        Option("Review", "|".join(LANGUAGES), "The language of the report and of its findings."),
    ] = "en"
    cases: Annotated[
        Word, Option("Review", "WORD", "What rows are called, such as loans or person/people.")
    ] = None
    events: Annotated[
        Word, Option("Review", "WORD", "What the positive class is called, such as defaults.")
    ] = None
    logo: Annotated[Path | None, Option("Review", "FILE", "A PNG, JPEG or SVG logo.")] = None
    model_name: Annotated[Text | None, Option("Review", "TEXT", "The model's name in your records.")] = None
    model_version: Annotated[
        Text | None, Option("Review", "TEXT", "The model's version; with --each, it may be a column.")
    ] = None
    owner: Annotated[str | None, Option("Review", "TEXT", "Who answers for the model.")] = None
    intended_use: Annotated[str | None, Option("Review", "TEXT", "What the model is for.")] = None
    data_source: Annotated[str | None, Option("Review", "TEXT", "Where the data came from.")] = None
    known_limits: Annotated[OneOrMore[str], Option("Review", "TEXT", "A limit that you know of.", True)] = ()
    sign_off: Annotated[OneOrMore[str], Option("Review", "ROLE", "A line to sign on.", True)] = ()

    out: Annotated[
        OneOrMore[PathOrUrl],
        Option(
            "Output", "FILE", "A .html, .pdf, .docx, .xlsx, .json, .md or JUnit .xml file to write.", True
        ),
    ] = ()
    comment: Annotated[
        tuple[str, ...],
        BeforeValidator(as_comments),
        Option("Output", "SECTION=FILE", "Your own Markdown in a section; conclusion is page one.", True),
    ] = ()
    standard: Annotated[
        OneOrMore[Annotated[StandardName, ANY_CASE]],
        Option("Output", "tripod|ai-act", "Add an index to TRIPOD+AI, or to the EU AI Act's Annex IV.", True),
    ] = ()
    export: Annotated[
        Path | None, Option("Output", "DIR", "Write every chart here as SVG and PNG, and every table as CSV.")
    ] = None
    mistakes: Annotated[
        Path | None,
        Option("Output", "FILE", "Write the rows, worst first, to this .csv, .parquet or .xlsx file."),
    ] = None
    summary: Annotated[bool, Option("Output", None, "Write page one alone.")] = False
    paper: Annotated[
        Literal["a4", "letter"], ANY_CASE, Option("Output", None, "The paper, in PDF and Word.")
    ] = "a4"
    templates: Annotated[
        Path | None,
        Option("Output", "DIR", "A house style: CSS, charts.mplstyle, reference.docx or partials."),
    ] = None
    quiet: Annotated[bool, Option("Output", None, "Print nothing but errors.")] = False

    _order: tuple[str, ...] = PrivateAttr(default=())

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._order = tuple(options)

    @property
    def given(self) -> list[str]:
        """The names of the options that the user set, in the order in which they were written."""
        return [name for name in self._order if not _is_unset(getattr(self, name))]

    @property
    def comment_files(self) -> list[tuple[str, str]]:
        """The section and the file of each comment."""
        pairs = (item.partition("=") for item in self.comment)
        return [(section.strip(), file.strip()) for section, _, file in pairs]

    @property
    def costs(self) -> Costs | None:
        return Costs(**self.cost) if self.cost else None


OPTIONS: dict[str, Option] = {
    name: next(item for item in field.metadata if isinstance(item, Option))
    for name, field in Settings.model_fields.items()
}
