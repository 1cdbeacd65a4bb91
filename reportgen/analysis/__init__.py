"""The computations of an audit: arrays in, result records out, with no drawing.

Each entry here is one topic of `result/topics.py`, except `shared/`, which holds what several topics use, and
`refits/`, the engine that refits recipes. `shared/measuring.py` says what a topic's module provides.
"""
