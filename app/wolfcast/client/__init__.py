"""The Python client. The command line is built on it."""

from wolfcast.client.client import Client
from wolfcast.client.connection import ServiceError, UnreachableError
from wolfcast.client.waiting import JobError

__all__ = ["Client", "JobError", "ServiceError", "UnreachableError"]
