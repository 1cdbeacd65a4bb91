"""The bootstrap, in which a resample is a row of weights: how often each row was drawn.

`design` says what is drawn, `counts` draws it, `statistic` writes a metric as a function of weighted sums,
and `bootstrap` puts them together.
"""
