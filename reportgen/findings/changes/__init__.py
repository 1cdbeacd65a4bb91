"""The rules on this run beside earlier ones: is its data new, and have its scores held?"""

from reportgen.findings.changes import drop, stale

RULES = (*stale.RULES, *drop.RULES)
