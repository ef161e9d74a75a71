"""The features of slides' tiles: embedding them once, keeping, estimating, exporting and deleting them."""
