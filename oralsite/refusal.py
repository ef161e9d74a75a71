class Refusal(Exception):
    """Something a user asked for cannot be done. The message says why, and is shown as it is."""
