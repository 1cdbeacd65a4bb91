"""Stored runs, and what changed between them."""
