"""Reads the labels of `--period`, which put the runs of a history in order."""

import re
from datetime import date
from typing import Literal

Unit = Literal["day", "week", "month", "quarter"]

_ORDERED = re.compile(
    r"\d{4}([-_./ ]?([QWHM]?\d{1,2})(?!\d)|\d{2,4}|T\d+|:\d\d)*Z?|[^\W\d_]{0,10}[ _-]?\d{1,9}", re.IGNORECASE
)
"""A year and then smaller units, as in 2027-03 or 2027-Q1; or a number, perhaps after a word: week 9."""
_LONGEST_PERIOD = 32


def order_of(period: str) -> tuple[int, ...]:
    """Returns the period's numbers, so that 2027-3 equals 2027-03, and week 9 comes before week 10."""
    return tuple(map(int, re.findall(r"\d+", period)))


def form_of(period: str) -> tuple[int, str]:
    """Returns how many numbers the period has, and the letter of a week, quarter or half-year.

    Only periods of one form can be put in order: 2027-Q2 has the numbers of 2027-02, and 4 has no year.
    """
    unit = re.match(r"\d{4}\W?_?([QWH])", period.upper())
    return len(order_of(period)), unit[1] if unit else ""


def checked_period(period: str) -> str:
    """Returns the period unchanged, or raises ValueError if its numbers would not put it in order."""
    is_month_first = re.fullmatch(r"[^\W\d_]{3,}[ _-]?\d{4}", period)  # as in March 2027
    if not _ORDERED.fullmatch(period) or is_month_first or len(period) > _LONGEST_PERIOD:
        raise ValueError(
            "start with the year, as in 2027-03, 2027-Q1 or 2027-W09, or give a number, as in week 9"
        )
    return period


def label_of(day: date, unit: Unit) -> str:
    """Returns the label of the period that holds the day. Weeks are those of ISO 8601, from Monday."""
    year, week, _weekday = day.isocalendar()
    labels = {"day": day.isoformat(), "week": f"{year}-W{week:02}", "month": f"{day.year}-{day.month:02}"}
    return labels.get(unit, f"{day.year}-Q{(day.month + 2) // 3}")
