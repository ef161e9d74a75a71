"""Uploading images and sheets, and checking an import before it runs."""
