"""Turns a result into charts, tables, HTML, PDF, Markdown and terminal text. It does no statistics.

Each topic's file in `sections/` declares what the topic shows, as a `Display`; `frame/` does the same for the
sections that belong to no topic. `contents.py` gathers the sections, charts and tables from them, `page_one/`
puts the first page together, and `formats/` writes it all out.
"""
