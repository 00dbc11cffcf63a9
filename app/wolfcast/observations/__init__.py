"""Measurements of PM, AOD and weather: from files and sources to daily values."""
