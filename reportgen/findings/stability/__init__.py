"""The rules on what refits show about a recipe, which is an estimator before it is fitted."""

from reportgen.findings.stability import fit, incomplete

RULES = (*fit.RULES, *incomplete.RULES)
