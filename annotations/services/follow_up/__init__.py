"""What became of each case: recording it, naming a version, and who is at risk."""
