"""Training and scoring, with a folder for each recipe. Pure, and the only importer of torch."""
