"""Assigning and reviewing annotation."""
