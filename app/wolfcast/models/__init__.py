"""Immutable model versions: storing, promoting, removing, exporting and importing them."""
