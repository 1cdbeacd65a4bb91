"""The rules on whether the model has any skill, or more than can be believed."""

from reportgen.findings.performance import baseline, inverted, too_good

RULES = (*inverted.RULES, *baseline.RULES, *too_good.RULES)
