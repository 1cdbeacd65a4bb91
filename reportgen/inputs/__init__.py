"""Files, frames and models to checked arrays. The only place that doubts its input."""
