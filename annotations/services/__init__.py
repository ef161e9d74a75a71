"""Every write to records and regions, in a room for each workflow."""
