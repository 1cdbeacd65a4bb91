"""Puts page one together from what the topics offer. `page.page_one` is the way in."""
