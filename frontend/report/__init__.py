"""A study's report: one outline, written as HTML or as PDF."""
