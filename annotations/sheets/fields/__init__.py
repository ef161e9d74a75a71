"""The cells of a column that a project has made a field of its own: reading them, and proposing a type."""
