"""Turning other tools' outline files into regions."""
