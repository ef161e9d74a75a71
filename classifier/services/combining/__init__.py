"""One model from other models' scores and from fields, fitted in nested folds."""
