"""Follow-up as sheets hold it: its columns, their units and words, and each row's course."""
