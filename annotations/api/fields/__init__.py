"""REST routes for a project's own fields."""
