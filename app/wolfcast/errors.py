"""Errors that a user can act on. Each becomes an RFC 9457 problem document."""

from typing import Any, ClassVar


class WolfcastError(Exception):
    """A stable `code` for programs, and a `detail` that names the cause and what to do.

    Further keyword arguments become members of the problem document.
    """

    status: ClassVar[int] = 422

    def __init__(self, code: str, detail: str, **members: Any) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.members = members

    def __str__(self) -> str:
        return self.detail


class InvalidError(WolfcastError):
    """The request or file is understood but cannot be carried out."""


class NotFoundError(WolfcastError):
    """The station, job, version or import does not exist."""

    status = 404


class ConflictError(WolfcastError):
    """The request is sound, but not in the store's present state."""

    status = 409


class TooLargeError(WolfcastError):
    """The input is past a stated limit."""

    status = 413
