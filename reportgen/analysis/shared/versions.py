"""The column of a log that names the model's version, which is no input and says nothing of the cases."""

from reportgen.inputs.dataset import Rows
from reportgen.inputs.names import loose_key, spell
from reportgen.result.audit import Result

_VALUES_OF_A_FLAG = {"0", "1"}


def columns_of_versions(rows: Rows, now: Result) -> list[str]:
    """Returns the watched columns that hold the run's versions and nothing else.

    They are known by their values, so that `--each` and a command for one period agree. A version called 0
    or 1 finds none, since a flag that is stuck holds those too.
    """
    versions = {loose_key(version) for version in (now.review.model_version or "").split(" + ") if version}
    if not versions or (len(versions) == 1 and versions <= _VALUES_OF_A_FLAG):
        return []
    return [
        name
        for name, values in rows.watched.items()
        if len(distinct := values.dropna().unique()) <= len(versions)
        and {loose_key(spell(value)) for value in distinct} == versions
    ]
