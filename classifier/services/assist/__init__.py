"""Preparing an image for the outline assist, and answering its clicks."""
