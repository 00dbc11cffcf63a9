"""How a fit talks to whoever waits for it."""

from typing import Protocol


class Watcher(Protocol):
    """Called only from the thread that called `fit`. `report` and `check` raise to cancel."""

    @property
    def threads(self) -> int:
        """How many threads the fit may use. This never changes its result."""

    @property
    def restored(self) -> bytes | None:
        """What an interrupted run of the same fit last saved."""

    def report(self, fraction: float, stage: str, best_error: float | None) -> None:
        """`best_error` is an RMSE in µg/m³, where the stage has one."""

    def check(self) -> None:
        """Reached several times a second."""

    def save(self, state: bytes) -> None:
        """Keep a checkpoint, which replaces the one before."""


class Unwatched:
    """For a fit that nobody follows, cancels or resumes."""

    restored: bytes | None = None

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads

    def report(self, fraction: float, stage: str, best_error: float | None) -> None:
        pass

    def check(self) -> None:
        pass

    def save(self, state: bytes) -> None:
        pass
