"""What is kept of a run for later ones, and what it implies for them."""
