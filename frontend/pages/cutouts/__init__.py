"""The gallery of a project's cutouts."""
