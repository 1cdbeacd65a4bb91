"""Writes a report in each format. `files.render` is the way in.

This file imports nothing, because the second processes load only the modules that they need.
"""
