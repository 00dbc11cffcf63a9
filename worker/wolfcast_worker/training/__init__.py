"""From a panel to a version: which heads, on which rows, and how sure."""
