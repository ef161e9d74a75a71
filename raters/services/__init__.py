"""Every write to studies and reads, in a room for each stage of a study."""
