"""The `wolfcast` command."""
