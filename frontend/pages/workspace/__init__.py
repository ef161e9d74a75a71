"""Drawing on an image."""
