"""Records of who the audit is for, and of how it was made."""

from typing import Literal

from pydantic import JsonValue

from reportgen.result.base import Record


class UnusedOption(Record):
    """An option that was given and had no effect."""

    option: str
    """As a keyword: `train_size`."""
    value: str | None = None
    """Which of its values, where it was given several and the others may have acted."""
    reason: str


class Review(Record):
    title: str | None = None
    logo: str | None = None
    """A data: URI."""
    model_name: str | None = None
    model_version: str | None = None
    period: str | None = None
    owner: str | None = None
    intended_use: str | None = None
    data_source: str | None = None
    known_limits: list[str] = []
    sign_off: list[str] = []
    paper: Literal["a4", "letter"] = "a4"
    language: str = "en"
    cases: str | None = None
    events: str | None = None


class Provenance(Record):
    created: str
    """ISO 8601, UTC."""
    data_hash: str
    unordered_hash: str | None = None
    """The same for the same rows in any order."""
    reviewed_hash: str | None = None
    """Of the truth and the reviewed model's predictions alone, in any order. Only a history has it."""
    has_history: bool = False
    method: str
    resamples: int
    confidence: float
    seed: int
    settings: dict[str, JsonValue]
    """The options that differ from their defaults and bear on the numbers; no folders, no data."""
    versions: dict[str, str]

    def hashes(self) -> set[str]:
        """Returns the hashes of the data. Two runs had the same data if they share any of them."""
        return {text for text in (self.data_hash, self.unordered_hash, self.reviewed_hash) if text}
