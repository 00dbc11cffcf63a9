"""Running jobs: leases, heartbeats, the sweep, and the one Celery task."""
