"""Results in, words and pictures out: for the dashboard, the downloads and the report."""
