"""Rules are found by their topics' names, and a code is spelt out in one place only."""

import ast
from pathlib import Path

from reportgen import findings
from reportgen.findings.common.review import ALL_RULES
from reportgen.result.topics import topics_in

PACKAGE = Path(findings.__file__).parents[1]


def nodes_of(file):
    return ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def codes_declared_in(file):
    """Returns the argument of every `Code("...")` in the file."""
    calls = [node for node in nodes_of(file) if isinstance(node, ast.Call)]
    return {call.args[0].value for call in calls if ast.unparse(call.func) == "Code"}


def test_a_rule_is_in_the_topic_that_declares_its_code():
    with_rules = topics_in("reportgen.findings")
    for topic, records in topics_in("reportgen.result").items():
        rules = with_rules[topic].RULES if topic in with_rules else ()
        assert {rule.code for rule in rules} == codes_declared_in(Path(records.__file__)), topic


def test_no_code_is_a_bare_string_outside_the_file_of_its_constant():
    home_of = {code: file for file in (PACKAGE / "result").glob("*.py") for code in codes_declared_in(file)}
    assert set(home_of) == {rule.code for rule in ALL_RULES}
    # The starter file shows users what to type.
    files = set(PACKAGE.rglob("*.py")) - {PACKAGE / "cli" / "starter.py"}
    bare = [
        f"{file.relative_to(PACKAGE)}:{node.lineno}: {node.value}"
        for file in files
        for node in nodes_of(file)
        if isinstance(node, ast.Constant) and home_of.get(node.value, file) != file
    ]
    assert bare == []
