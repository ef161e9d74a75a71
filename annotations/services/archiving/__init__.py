"""A whole project as one zip, for another installation."""
