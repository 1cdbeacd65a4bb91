"""Findings about what refits show."""

from reportgen.findings.rule import Rule

RULES: tuple[Rule, ...] = ()
