"""What every route shares: dependencies, lists and uploads."""
