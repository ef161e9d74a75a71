"""Closing a study, who may see its answers, adjudicating it, and its ratings table."""
