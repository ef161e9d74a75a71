"""What a rater is shown, their reads, and how far they are."""
