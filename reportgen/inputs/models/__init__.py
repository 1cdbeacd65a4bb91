"""Users' models and metrics: loading them, and what they are given."""
