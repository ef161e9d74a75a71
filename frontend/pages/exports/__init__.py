"""Exporting a project, and importing an archive."""
