"""Starting an experiment, and the jobs that train its fits."""
