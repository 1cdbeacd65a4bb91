"""The sections that belong to no topic, and stand before or after those of the topics.

Each module declares a `DISPLAY`, as a topic does. `contents.py` gives their places.
"""
