"""Tags and filters for templates. No Python code imports them."""
