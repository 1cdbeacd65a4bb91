"""Bytes, a database or a frame, to a table."""
