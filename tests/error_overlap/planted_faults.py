"""An audit with the fault that each rule on errors that coincide looks for."""

from examples import disc


def copies_of_one_stump():
    return disc.audit("copied stumps", refits=4)


FAULTS = {"correlated-errors": copies_of_one_stump}
