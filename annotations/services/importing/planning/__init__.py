"""What an import would do, worked out on drafts of the records. Nothing here writes."""
