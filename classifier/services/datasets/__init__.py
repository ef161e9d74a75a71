"""Choosing samples, locking test patients, and freezing a dataset and its folds."""
