"""REST routes for follow-up and its versions."""
