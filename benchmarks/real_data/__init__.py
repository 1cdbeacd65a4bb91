"""How often a bound at the truth is passed, with real tables as the populations."""
