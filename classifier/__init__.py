"""Datasets, models and their predictions."""
