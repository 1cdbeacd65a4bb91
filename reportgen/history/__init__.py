"""The store of earlier runs, and the reference. The topics `changes` and `drift` compare with them."""
