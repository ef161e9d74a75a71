"""Defining a project's own fields."""
