"""Refit once, ask many questions."""
