"""The probe recipe: a regression on a frozen backbone's cached features."""
