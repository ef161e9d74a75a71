"""Vega-Lite specifications. Altair is slow to import, so views import these modules when needed."""
