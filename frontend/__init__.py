"""What users see: pages, charts and the report."""
