"""One run, the same from the shell and from Python: its settings, its log, and what it writes."""
