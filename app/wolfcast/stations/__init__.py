"""Monitors, and the weather sites and photometers that lend them values."""
