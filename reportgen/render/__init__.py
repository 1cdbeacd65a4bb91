"""A result to charts, HTML, PDF, Markdown and terminal text. Does no statistics."""
