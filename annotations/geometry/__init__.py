"""Shapes in image pixels: repair, overlap, cutouts and patches. Pure."""
