"""Checking an import of outline files."""
