"""The rules on parts of the data where the model does worse, or predicts too high or too low."""

from reportgen.findings.slices import miscalibrated, weak

RULES = (*miscalibrated.RULES, *weak.RULES)
