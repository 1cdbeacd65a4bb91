"""Whether the truth, or the scored rows, reached the model in training."""
