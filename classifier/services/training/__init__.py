"""Starting, training and deleting an experiment."""
