"""Every write to datasets, models and predictions, in a room for each workflow."""
