"""A project's home, its people and its audit trail."""
