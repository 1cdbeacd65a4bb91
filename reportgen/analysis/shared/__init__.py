"""What several topics use. Start with `context.py`, which every topic receives, and `measuring.py`."""
