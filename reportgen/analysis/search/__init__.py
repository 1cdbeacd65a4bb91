"""--search: weak slices that nobody asked for."""
