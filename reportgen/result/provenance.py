"""Records of who the audit is for, and of how it was made."""

from typing import Literal

from pydantic import JsonValue

from reportgen.result.base import Record

StandardName = Literal["tripod", "ai-act"]


class UnusedOption(Record):
    """An option that was given and had no effect."""

    option: str
    """The option is spelt as its Python keyword, such as `train_size`."""
    value: str | None = None
    """If it was given several values and the others may have acted, this one did not."""
    reason: str


class Review(Record):
    """What the user said about the model and the report. None of it changes a figure."""

    title: str | None = None
    logo: str | None = None
    """The picture is held as a data: URI."""
    model_name: str | None = None
    model_version: str | None = None
    period: str | None = None
    """This label, such as 2027-03, places the run in a history."""
    owner: str | None = None
    intended_use: str | None = None
    data_source: str | None = None
    known_limits: list[str] = []
    sign_off: list[str] = []
    """Each of these roles gets a line to sign on."""
    standard: list[StandardName] = []
    """The report ends with an index to each of these standards."""
    paper: Literal["a4", "letter"] = "a4"
    language: str = "en"
    cases: str | None = None
    """This is the user's word for rows, such as 'loans'."""
    events: str | None = None
    """This is the user's word for rows of the positive class, such as 'defaults'."""


class Comment(Record):
    """The reviewer's own words on one section. They change no figure, finding or verdict."""

    section: str
    """This is the section's name, or `conclusion` for page one."""
    text: str
    """This is Markdown."""


class InputFile(Record):
    """A table, a model or a file of code that the audit read."""

    option: str
    """This option named it, such as `data` or `model`."""
    name: str
    """This is the name of the file, the folder or the glob, without the folders above it."""
    sha256: str
    """For several files, this is the hash of the lines that `sha256sum` prints for them."""
    files: int = 1


class Provenance(Record):
    """How the audit was made, so that it can be repeated."""

    created: str
    """The time is in ISO 8601 and UTC."""
    data_hash: str
    unordered_hash: str | None = None
    """This hash is the same for the same rows in any order."""
    reviewed_hash: str | None = None
    """This hash covers only the truth and the reviewed model's predictions, in any order. Only a run with a
    history has it."""
    has_history: bool = False
    method: str
    """This is the method for intervals that was asked for."""
    resamples: int
    confidence: float
    seed: int
    settings: dict[str, JsonValue]
    """These options differ from their defaults and bear on the numbers. They hold no folders and no data."""
    options: dict[str, JsonValue] = {}
    """Every option is here, defaults too. Angle brackets stand for a value that is not kept, such as an array
    or a query. Results before the sixth format have none."""
    inputs: list[InputFile] = []
    period_hash: str | None = None
    """With --each, this hash of the period's rows and settings shows whether it needs auditing again."""
    versions: dict[str, str]
    """These are the versions of the software that was used, by name."""

    def hashes(self) -> set[str]:
        """Returns the hashes of the data. Two runs had the same data if they share any of them."""
        return {text for text in (self.data_hash, self.unordered_hash, self.reviewed_hash) if text}
