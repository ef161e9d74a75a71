"""Importing another model's predictions from a sheet."""
