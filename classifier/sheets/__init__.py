"""Read a sheet of another model's predictions: which column holds what, whom each row names, what it says."""
