"""Particulate pollution where no monitor measured, and for the week ahead."""
