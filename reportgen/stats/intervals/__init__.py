"""From resamples to intervals."""
