"""Pretrained networks: their weights, their inputs and their activation maps."""
