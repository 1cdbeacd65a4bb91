"""Which findings are new since the last run, and which have gone."""

from reportgen.findings.common.review import settles
from reportgen.result.audit import Result


def with_finding_changes(result: Result, last: Result | None) -> Result:
    """Returns the result with the codes of the findings that `last` lacked, and of those that only it had."""
    since = result.since_last_run
    if since is None or since.incomparable or last is None:
        return result
    now = {finding.code for finding in result.findings}
    before = {finding.code for finding in last.findings}
    # A finding whose check gave no answer this time is not known to be gone.
    unchecked = {check.code for check in result.checks if not settles(check)}
    gone = set() if result.data.scored == "unlabelled" else before - now - unchecked
    since = since.model_copy(update={"new_findings": sorted(now - before), "gone_findings": sorted(gone)})
    return result.model_copy(update={"since_last_run": since})
