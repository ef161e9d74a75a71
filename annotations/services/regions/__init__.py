"""Drawing, labelling, assigning and reviewing regions."""
