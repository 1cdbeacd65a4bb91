"""What the table of rates should hold, and an audit that prints it."""

import reportgen
from tests.rates.portfolio import policies
from tests.tables.expected import rows_of


def claims():
    return reportgen.audit(policies(900), "claims", pred=["rate", "old"], exposure="years", resamples=100)


AUDITS = [claims]


@rows_of("rates", "rate_bands")
def bands(result):
    return [
        [place, band.exposure, band.predicted, band.events, band.expected_events, band]
        for place, band in enumerate(result.rates.tenths, start=1)
    ]
