"""Slips of typing do not make a new class or slice."""

import pytest


@pytest.mark.parametrize("slip", ["North.", "Ｎｏｒｔｈ"])
def test_a_full_stop_or_full_width_letters_make_no_new_slice(read, visits, slip):
    table = visits.assign(region=[slip, *["South", "North"] * 19, "South"])
    assert read(table, "ill", score="risk", by="region").rows.by["region"].labels == ("North", "South")
