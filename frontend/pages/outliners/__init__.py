"""Teaching an outliner, proposing with it, and checking its proposals."""
