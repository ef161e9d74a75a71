"""A slide's tissue, correcting it, and the list of slides with their quality."""
