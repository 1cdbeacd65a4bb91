"""What the tables of follow-up and of the cases should hold, and an audit that prints them."""

from tests.follow_up.patients import audit, patients
from tests.tables.expected import Derived, rows_of


def with_competing_events():
    table = patients(400, competing=0.05)
    table.loc[:3, "site"] = None
    return audit(table, competing=2, by="site", metric="roc_auc")


AUDITS = [with_competing_events]


@rows_of("follow_up", "follow_up")
def follow_up(result):
    for part in [*result.follow_up.by_risk, result.follow_up.overall]:
        competing = [part.competing] if result.follow_up.overall.competing else []
        yield [
            ...,
            part.n,
            part.events,
            *competing,
            part.censored,
            part.at_risk,
            part.predicted,
            part.observed,
        ]


@rows_of("case_counts", "case_counts")
def case_counts(result):
    for count in result.case_counts:
        if count.n:
            censored = [count.censored] if result.follow_up else []
            yield [..., count.value, count.n, Derived(count.n / result.rows), count.events, *censored]
