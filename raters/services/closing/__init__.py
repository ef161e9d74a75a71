"""Closing a study, adjudicating it, and its ratings table."""
