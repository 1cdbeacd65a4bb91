"""Findings about truth that reaches a model by a back door."""

from reportgen.findings.rule import Rule

RULES: tuple[Rule, ...] = ()
