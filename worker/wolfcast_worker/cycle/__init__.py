"""The steps of the daily cycle: when it is due, what it issues, and when it retrains."""
