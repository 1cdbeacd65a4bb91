"""How good the scored predictions are, and how they err."""
