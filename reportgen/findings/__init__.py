"""Rules that read a result and say what needs attention; one topic a file."""
