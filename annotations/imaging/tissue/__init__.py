"""The one rule for what is tissue, for training and inference alike."""
