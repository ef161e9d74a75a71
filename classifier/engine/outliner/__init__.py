"""A small head on frozen tokens, which outlines labels."""
