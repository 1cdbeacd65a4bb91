"""The rules on whether probabilities mean what they say."""

from reportgen.findings.calibration import certain_miss, miscalibrated

RULES = (*miscalibrated.RULES, *certain_miss.RULES)
