"""Tables that stay on an engine, which chooses their rows and counts or samples them.

Only `find.py` may be imported at the start, since the other files import Narwhals.
"""
