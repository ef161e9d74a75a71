"""Training a pretrained backbone further, under a new head."""
