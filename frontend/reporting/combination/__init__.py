"""A combination of models and fields in words, tables and pictures: for its page, and for reports."""
