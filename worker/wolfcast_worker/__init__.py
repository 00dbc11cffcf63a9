"""What trains: optimizers, networks, fitting, evaluation and the Celery app."""
