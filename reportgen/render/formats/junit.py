"""The requirements as JUnit tests, which CI servers show."""

from xml.etree import ElementTree

from reportgen.render.shared import lookup
from reportgen.render.shared.text import one_line
from reportgen.result.audit import Result


def junit(result: Result) -> bytes:
    """Returns the XML file. An inconclusive requirement is a failure too, as it is for the exit status."""
    counts = {
        "tests": str(len(result.requirements)),
        "failures": str(sum(requirement.verdict != "pass" for requirement in result.requirements)),
        "errors": "0",
    }
    root = ElementTree.Element("testsuites", counts)
    name = one_line(lookup.title(result))
    made = result.provenance.created[:19]  # to the second, without the time zone
    suite = ElementTree.SubElement(
        root, "testsuite", counts | {"name": name, "timestamp": made, "skipped": "0"}
    )
    for requirement in result.requirements:
        case = ElementTree.SubElement(
            suite, "testcase", classname="reportgen", name=one_line(requirement.rule)
        )
        explanation = one_line(lookup.explanation(requirement))
        if requirement.verdict == "pass":
            ElementTree.SubElement(case, "system-out").text = explanation
        else:
            # Some servers show the message, and others, such as GitLab, only the text.
            failure = ElementTree.SubElement(case, "failure", type=requirement.verdict, message=explanation)
            failure.text = f"{one_line(requirement.description)}\n{explanation}"
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
