"""REST routes for designing a study, reading in it, and fetching its results."""
