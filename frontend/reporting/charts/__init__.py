"""Vega-Lite specifications of the charts, for pages and for files."""
