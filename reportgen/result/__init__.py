"""Frozen, typed records of an audit; the ground floor that every other layer stands on."""
