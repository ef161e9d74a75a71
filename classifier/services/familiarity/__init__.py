"""Whether an image is like those that a model learnt from. Only `verdicts.py` is for the web process."""
