"""Which findings are new since the last run, and which have gone."""

from reportgen.findings.changes.drop import with_dropped_metrics
from reportgen.findings.common.review import settles
from reportgen.result.audit import Result
from reportgen.result.base import Code
from reportgen.result.changes import PERFORMANCE_DROP, has_drop


def with_finding_changes(result: Result, last: Result | None) -> Result:
    """Returns the result with what dropped, the findings that `last` lacked, and those that only it had."""
    result = with_dropped_metrics(result)
    since = result.since_last_run
    if since is None or since.incomparable or last is None:
        return result
    now, before = _codes(result), _codes(last)
    # A finding whose check gave no answer this time is not known to be gone.
    unchecked = {check.code for check in result.checks if not settles(check)}
    gone = set() if result.data.scored == "unlabelled" else before - now - unchecked
    since = since.model_copy(update={"new_findings": sorted(now - before), "gone_findings": sorted(gone)})
    return result.model_copy(update={"since_last_run": since})


def _codes(run: Result) -> set[Code]:
    """Returns the codes of the run's findings. A note on a fall that is no drop does not count as one."""
    codes = {finding.code for finding in run.findings}
    return codes if has_drop(run.findings) else codes - {PERFORMANCE_DROP}
