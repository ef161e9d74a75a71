"""Outliners: teaching them, their proposals, and checking those."""
