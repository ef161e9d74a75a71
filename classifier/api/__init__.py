"""REST routes for training, testing, running and exchanging models."""
