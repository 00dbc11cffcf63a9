"""A bounded cache that computes each entry once, however many threads ask for it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class NotCachedError(Exception):
    """The answer needs work, and the caller said that it cannot wait."""


class Memo(Generic[Value]):
    """Keeps the `size` entries that were used last. A failure is not kept."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, Future[Value]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], Value], *, wait: bool = True) -> Value:
        """The entry for `key`. With `wait=False` it never blocks, so a coroutine may call it."""
        with self._lock:
            entry = self._entries.get(key)
            if not wait and (entry is None or not entry.done()):
                raise NotCachedError
            is_new = entry is None
            if entry is None:
                entry = self._entries[key] = Future()
                if len(self._entries) > self._size:
                    self._entries.popitem(last=False)
            self._entries.move_to_end(key)
        if is_new:
            try:
                entry.set_result(make())
            except BaseException as error:
                with self._lock:
                    self._entries.pop(key, None)
                entry.set_exception(error)
        return entry.result()
