"""Bringing images and sheets in: upload, preview, plan and import."""
