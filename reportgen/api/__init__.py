"""The entry points for Python."""
