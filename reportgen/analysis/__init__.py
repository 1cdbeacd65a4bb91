"""One file per question. Arrays in, result records out; no I/O and no drawing."""
