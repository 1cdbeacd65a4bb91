import pytest

from reportgen.result.base import Interval
from reportgen.result.digits import number, p_value, percent, two_figures, with_span


@pytest.mark.parametrize(
    ("value", "low", "high", "text"),
    [
        (0.939314, 0.92027, 0.95836, "0.939 (0.920 to 0.958)"),
        (0.88123, 0.8123, 0.9312, "0.88 (0.81 to 0.93)"),
        (0.512, 0.104, 0.903, "0.51 (0.10 to 0.90)"),
        (5.12, 1.04, 9.03, "5 (1 to 9)"),
        (3.4, 0, 72, "3 (0 to 72)"),  # not "0 (0 to 70)"
        (53123.4, 51987.1, 54411.9, "53,100 (52,000 to 54,400)"),
        (-0.2712, -0.412, -0.1234, "−0.27 (−0.41 to −0.12)"),
        (1.0, 0.884, 1.0, "1.00 (0.88 to 1.00)"),
        (0.9971, 0.91, 0.9999, "0.997 (0.910 to 1.000)"),  # not "1.00": the model is not perfect
        (0.051, 0.002, 0.1, "0.051 (0.002 to 0.100)"),  # not "0.00": the difference is clear
        (3.1e-9, 2.2e-9, 4.4e-9, "3.1e-09 (2.2e-09 to 4.4e-09)"),
        (0.5, None, None, "0.500 (no interval)"),
        (None, None, None, "n/a (no interval)"),
    ],
)
def test_digits_follow_the_interval(value, low, high, text):
    assert with_span(Interval(value=value, low=low, high=high)) == text


def test_a_number_that_rounds_to_zero_has_no_sign():
    assert number(-0.0001, 2) == number(0.0001, 2, signed=True) == "0.00"


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (1, "100%"), (0.5, "50%"), (0.9996, "99.96%"), (0.00012, "0.012%")]
)
def test_percentages_never_round_to_all_or_nothing(share, text):
    assert percent(share) == text


def test_rough_amounts():
    assert [number(x) for x in (0.12345, 3836.2, 9_921_332_197)] == ["0.123", "3,836", "9,920,000,000"]
    assert [two_figures(x) for x in (0, 0.000314, 1234)] == ["0", "0.00031", "1,200"]
    assert [p_value(p) for p in (1e-9, 0.0312, 0.51)] == ["p < 0.001", "p = 0.031", "p = 0.51"]
