"""Blinded reader studies, and the statistics that compare raters with models."""
