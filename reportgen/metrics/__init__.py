"""One definition for each metric, and the statistics that they are made of."""
