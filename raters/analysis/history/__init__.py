"""What happened in a study, as typed facts, for Methods, the tables, the caveats and the API alike."""
