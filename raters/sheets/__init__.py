"""Ratings that were kept in a spreadsheet, in long or wide form. No Django."""
