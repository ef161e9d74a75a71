"""One face for a model of any origin: what it has seen, what it predicts, and deleting it."""
