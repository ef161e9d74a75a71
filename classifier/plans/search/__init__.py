"""The histology paper's design search: what it tries, in which stages, and how long that takes."""
