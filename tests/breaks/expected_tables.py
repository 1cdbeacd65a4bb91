"""What the table of broken inputs should hold, and an audit that prints it."""

from tests.breaks.planted_faults import a_zeroed_input
from tests.tables.expected import rows_of

AUDITS = [a_zeroed_input]


@rows_of("breaks", "breaks")
def breaks(result):
    return [[found.column] for found in result.breaks]
