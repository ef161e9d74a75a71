"""Drafting, opening and amending a study, and assigning its cases to raters."""
