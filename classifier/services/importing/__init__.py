"""Import another model's predictions from a sheet: what would be taken, its preview, and the write."""
