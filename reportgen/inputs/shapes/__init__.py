"""Tables of other shapes to one row a case: chosen, joined, long, counted and nested."""
