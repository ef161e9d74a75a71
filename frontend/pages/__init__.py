"""A folder for each group of screens, with its views, forms and addresses."""
