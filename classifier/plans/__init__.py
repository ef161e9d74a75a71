"""What an experiment or a search is to do, and the form of its results. Pure."""
