"""Designing, following, amending and adjudicating a study."""
