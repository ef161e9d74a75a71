"""What each release stored still opens, whole. Only commands, routes and pages are used: they last."""
