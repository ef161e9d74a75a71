"""Setting a design search up, and reading its tables."""
