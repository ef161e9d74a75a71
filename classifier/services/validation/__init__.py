"""A frozen model on a cohort that it never saw, and accepting a site on the strength of that."""
