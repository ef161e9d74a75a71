"""A study's dashboard, its cases and its downloads."""
