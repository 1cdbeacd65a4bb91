"""A resample is a row of weights."""
