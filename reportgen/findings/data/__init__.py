"""The rules on the rows themselves: too few, lopsided, left out or not independent."""

from reportgen.findings.data import dependent, dropped, few_rows, imbalance

RULES = (*few_rows.RULES, *imbalance.RULES, *dropped.RULES, *dependent.RULES)
