"""What goes for good: a site, a project, and what imports hold of an erased patient."""
