"""Records of the back-test of rating grades."""

from reportgen.result.base import Interval, Part, Record
from reportgen.result.slices import SliceCalibration


class Rates(Record):
    """What was predicted for some rows, and what happened. Rates are by weight where there are weights."""

    n: int
    events: int
    """This many rows are events, without weights."""
    share: float
    """These rows are this share of all the scored rows."""
    predicted: float | None
    """This is the mean probability. It is None if the model gives none."""
    observed: float
    """This share of the rows are events."""
    low: float
    high: float
    """`low` and `high` are the ends of the observed rate's interval."""
    p_value: float | None
    """This is Jeffreys' one-sided p, which is small if the predicted rate is too low."""
    effective_n: float
    """So many independent rows would make the rate as precise. The interval and the p-value rest on it."""
    reaches_horizon: bool = True
    """This is false if nobody was followed to the horizon. `observed` is then only the rate so far."""

    @property
    def rate(self) -> Interval:
        """Returns the observed rate with its interval, or no value if it is not known at the horizon."""
        if not self.reaches_horizon:
            return Interval(value=None)
        return Interval(value=self.observed, low=self.low, high=self.high)


class Grade(Rates):
    """One rating grade's line of the back-test."""

    grade: str
    is_on_the_scale: bool = True
    """This is false for the rows without a grade, and for rare grades that were pooled."""


class Reversal(Record):
    """Two neighbouring grades, of which the one that should be riskier had the lower observed rate."""

    safer: str
    riskier: str
    is_clear: bool
    """It is beyond chance, after allowing for the number of neighbours."""


class Grading(Record):
    """What the back-test says of the grades as a whole."""

    column: str
    total: Rates
    """This covers all the scored rows."""
    too_small: int
    """This many grades have too few rows for a line of their own."""
    are_bands: bool | None
    """The grades are bands of the reviewed model's score. It is None with under two grades."""
    reversals: list[Reversal]
    herfindahl: float | None
    """This is the sum of the grades' squared shares of the graded rows, and None if no row has a grade."""
    calibration: list[SliceCalibration]
    """This is each grade's O/E, which is judged as that of a slice is."""


class GradesPart(Part):
    """The result's fields on rating grades."""

    grades: list[Grade] = []
    """They are in the order of their mean scores, the lowest first."""
    grading: Grading | None = None
