"""Decoding pictures and slides into one kind of pyramid, and reading from it. Pure."""
