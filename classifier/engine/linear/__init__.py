"""The logistic regression and the linear head that several recipes share."""
