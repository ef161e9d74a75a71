"""Whose grades and scores foretold what became of the cases."""
