"""A project's tables, outlines and pictures, for other tools."""
