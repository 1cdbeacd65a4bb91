"""Where files may be written, and writing them whole."""
