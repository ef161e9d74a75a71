"""Combining models and fields into one model, and what each part adds."""
