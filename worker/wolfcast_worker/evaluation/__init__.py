"""The report card: a version scored on days and stations that it never saw."""
