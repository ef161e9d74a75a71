"""A study and plain Filters in, typed results out. Pages, routes and commands all call it."""
