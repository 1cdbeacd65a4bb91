"""How the errors of several models, or of an ensemble's members, go together."""
