"""Records of a judge whose marks people have checked on some of the items."""

from reportgen.result.base import Code, Interval, Part, Record

CHECKS_NOT_RANDOM = Code("checks-not-random")


class Judge(Record):
    """What people's checks show about the judge of one system. The system's score is the corrected one."""

    model: str
    checked: int
    """People checked this many items."""
    corrected: Interval
    """This is the mean mark that people would give to all the items."""
    uncorrected: Interval
    """This is the mean of the judge's own marks. No requirement is judged on it."""
    people_alone: Interval
    """This is the mean of people's marks on the checked items, without the judge's help."""
    bias: Interval | None
    """The judge's mean is this much above the corrected score. Marks on different scales have none."""
    trust: float
    """The judge's marks have this weight in the correction, from 0 to 1: the λ of PPI++."""
    on_checked: float | None = None
    """The judge gives the checked items this mean mark."""
    on_others: float | None = None
    """It gives the other items this one."""
    p_value: float | None = None
    """Items checked at random would differ so much from the others, in the level or the spread of the
    judge's marks, with this chance."""
    more_checks: int | None = None
    """This many more checks are worth making: they halve the margin, or do most of what checks can do."""
    margin_with_more: float | None = None
    """The score's margin would then be about this."""
    margin_with_all: float | None = None
    """It would be about this if every item were checked."""


class CheckedPart(Part):
    """The result's fields on checked judges."""

    judges: list[Judge] = []
    """The system under review comes first."""
