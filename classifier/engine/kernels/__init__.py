"""Faster ways to run the same network: the results differ only by rounding."""
