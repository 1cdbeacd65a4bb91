"""Jinja partials and the style sheet; installed as `reportgen.templates`."""
