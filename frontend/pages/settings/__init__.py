"""A project's scale and labels."""
