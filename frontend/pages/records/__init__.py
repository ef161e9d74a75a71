"""Listing and editing patients, cases and sites."""
