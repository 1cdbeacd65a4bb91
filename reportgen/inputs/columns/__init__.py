"""A table's columns to checked arrays."""
