"""Statistics of the time to an event, with censoring and a competing event."""
