"""How long reportgen takes: beside other tools, and across its features."""
