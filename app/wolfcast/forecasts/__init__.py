"""The record of issued forecasts, and how they fared."""
