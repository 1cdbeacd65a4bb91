"""Helpers that several topics, page one and the templates use."""
