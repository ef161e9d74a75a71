"""The histology paper's design search, from its trials to its finalists."""
