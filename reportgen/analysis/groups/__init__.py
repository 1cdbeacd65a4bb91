"""Slices, periods and repeats."""
