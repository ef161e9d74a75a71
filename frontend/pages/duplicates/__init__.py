"""Settling pictures that a project holds twice."""
