"""Loading a model, and running one on images."""
