"""Opening a stored result. It is only ever parsed as JSON, so nothing in it can run."""

import codecs
import io
import json
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from reportgen.errors import InputError, flag
from reportgen.output.places import check_local
from reportgen.output.writing import reason_of
from reportgen.result.audit import Result

MAX_RESULT_BYTES = 200_000_000
SCHEMA_VERSION: int = Result.model_fields["schema_version"].default


class UnreadableResult(InputError):
    """A file that cannot be opened as a result. `reason` says why, without the file's name."""

    def __init__(self, path: Path, reason: str, fix: str | None = None) -> None:
        fix = fix or f"Give a file written by {flag('out', 'FILE.json')}."
        super().__init__(f"Cannot open {path.name}: {reason}. {fix}")
        self.reason = reason


def read_result(path: Path) -> Result:
    """Returns the result in a JSON file or attached to a PDF, or raises `UnreadableResult`."""
    check_local(path, "The stored result")
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_RESULT_BYTES:
                raise UnreadableResult(path, "it is far too large to be a result")
            size = path.stat().st_size or MAX_RESULT_BYTES  # a pipe reports a size of 0
            content = file.read(size).removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise UnreadableResult(path, reason_of(error)) from None
    if content.startswith(b"%PDF"):
        content = _attached_to(path, content)
    try:
        result = Result.model_validate_json(content)
    except ValidationError as error:
        raise _diagnosis(path, content, error) from None
    contradiction = _contradiction(result)
    if contradiction:
        raise UnreadableResult(path, f"it is damaged: {contradiction}")
    return result


def _attached_to(path: Path, pdf: bytes) -> bytes:
    """Returns the JSON that is attached to a report's PDF."""
    from pypdf import PdfReader

    try:
        attached = list(PdfReader(io.BytesIO(pdf)).attachments.get("result.json", []))
    except Exception:  # a damaged PDF can make its parser raise anything
        raise UnreadableResult(path, "it is a damaged PDF") from None
    if len(attached) != 1:
        raise UnreadableResult(path, "it has no result attached, as a PDF of page one alone has not")
    return bytes(attached[0])


def _diagnosis(path: Path, content: bytes, error: ValidationError) -> UnreadableResult:
    """Returns the error that says why the content is no result: not JSON, too new, or damaged."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return UnreadableResult(path, "it is not JSON, or it was cut short")
    version = document.get("schema_version") if isinstance(document, dict) else None
    if not isinstance(version, int):
        return UnreadableResult(path, "it is not a reportgen result")
    if version > SCHEMA_VERSION:
        reason = f"it has schema version {version}, newer than the {SCHEMA_VERSION} that this reportgen reads"
        return UnreadableResult(path, reason, "Upgrade reportgen.")
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))[:80]
    if all(problem["type"] == "extra_forbidden" for problem in error.errors()):
        reason = f"it has the field {place!r}, which may come from a newer reportgen"
        return UnreadableResult(path, reason, "Upgrade reportgen.")
    return UnreadableResult(path, f"it is damaged at {place!r} ({first['msg'].lower()})")


def _contradiction(result: Result) -> str | None:
    """Returns what is wrong with a result beyond its types, which its readers rely on; None if nothing is."""
    models = {model.name for model in result.models}
    metrics = {metric.name for metric in result.metrics}
    if not metrics:
        return "it lists no metric"
    if result.reviewed not in models:
        return "the model under review is not among its models"
    if any(e.model not in models or e.metric not in metrics for e in result.estimates):
        return "an estimate names a model or a metric that it does not list"
    if not 0 < result.provenance.confidence < 1:
        return "its confidence is not between 0 and 1"
    try:
        datetime.fromisoformat(result.provenance.created)
    except ValueError:
        return "its time of creation is not a date"
    return None
