"""The demo's pictures, drawn from a seed. No pixel comes from a real image."""
