"""Whether a sample is like those that a model learnt from. Only `features.py` needs torch."""
