"""What a rater sees."""
