"""Jobs: their records, how they are submitted, and the broker that wakes a worker."""
