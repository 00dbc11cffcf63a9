"""Algorithms side by side: the same rows, splits and budget for each, and a report of it."""
