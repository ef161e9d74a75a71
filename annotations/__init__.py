"""Patients, cases and images, and what is drawn on them."""
