"""Findings about ensembles and errors that coincide."""

from reportgen.findings.rule import Rule

RULES: tuple[Rule, ...] = ()
