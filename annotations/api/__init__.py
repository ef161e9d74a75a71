"""REST routes for records, imports, regions, review and exports."""
