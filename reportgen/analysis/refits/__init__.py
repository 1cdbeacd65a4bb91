"""Refits a recipe (an unfitted estimator) on resampled training sets, to see how stable it is.

`schedule` plans the series of refits, `series` makes one refit, `dispatch` decides where they run, and
`results` sums them up as they arrive. The other modules answer one question each from those sums.
"""
