"""From held-out predictions to figures, on folds and on locked patients."""
