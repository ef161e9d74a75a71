"""The gallery of a project's images."""
