"""Validating a model on a cohort that it never saw, and accepting a site."""
