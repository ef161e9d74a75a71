"""A study's report: its outline, its methods and facts, and its HTML and PDF."""
