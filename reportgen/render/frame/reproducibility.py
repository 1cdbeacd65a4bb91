"""The appendix on how to repeat the audit."""

from collections.abc import Iterator

from reportgen.render.display import Display, Section
from reportgen.render.table import Row, columns_of, table
from reportgen.result.audit import Result
from reportgen.result.provenance import Provenance
from reportgen.wording import N_, _


def conclusion(result: Result) -> str:
    """Returns what must be the same for the figures to be the same."""
    return _("The same data, settings, seed and versions give the same figures.")


@table("reproducibility", kind=str, name=str, value=object)
def reproducibility_table(result: Result) -> Iterator[Row]:
    """Yields the facts of the run, the settings that are not defaults, the files' hashes and the versions."""
    run = result.provenance
    facts = {name: getattr(run, name) for name in columns_of(Provenance)}
    facts["schema_version"] = result.schema_version
    files = {file.name: file.sha256 for file in run.inputs}
    kinds = {"run": facts, "setting": run.settings, "sha256": files, "version": run.versions}
    for kind, values in kinds.items():
        for name, value in values.items():
            yield {"kind": kind, "name": name, "value": value}


DISPLAY = Display(
    appendix=Section("reproducibility", N_("Reproducibility"), conclusion), tables=[reproducibility_table]
)
