"""How often the intervals hold a known truth."""
