"""Seeded studies whose truth is known. `python -m tests.simulations` prints the tables of docs/statistics.md.

Each module lists its `SITUATIONS`, and runs the product's own functions in them.
"""

MODULES = ("verdicts", "grading", "figures", "cross_validation", "outcomes", "combinations")
