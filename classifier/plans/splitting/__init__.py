"""Who trains, tunes and tests in each fit of an experiment."""
