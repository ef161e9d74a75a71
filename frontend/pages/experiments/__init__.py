"""Setting an experiment up, and reading its results."""
