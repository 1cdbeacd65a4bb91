"""Resampling designs, metrics and intervals, on NumPy and SciPy alone."""
