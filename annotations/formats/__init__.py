"""Readers of other tools' outline files. Pure."""
