"""What the tables of importances and directions should hold, and an audit that prints them."""

from tests.importance.planted_faults import a_dip_over_a_tenth_of_the_rows
from tests.tables.expected import rows_of

AUDITS = [a_dip_over_a_tenth_of_the_rows]


@rows_of("importance_details", "directions")
def directions(result):
    return [[check.feature, "rise", check.share, check.size] for check in result.directions]


@rows_of("importance_details", "importance")
def importance(result):
    return [[one.features[0], one, ..., "yes" if one.matters else "not proven"] for one in result.importance]
