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
        self._ready: OrderedDict[Hashable, Value] = OrderedDict()
        self._pending: dict[Hashable, Future[Value]] = {}
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], Value], *, wait: bool = True) -> Value:
        """The entry for `key`. With `wait=False` it never blocks, so a coroutine may call it."""
        with self._lock:
            if (value := self._ready.get(key)) is not None:
                self._ready.move_to_end(key)
                return value
            if not wait:
                raise NotCachedError
            mine: Future[Value] = Future()
            pending = self._pending.setdefault(key, mine)
        if pending is mine:
            try:
                mine.set_result(make())
            except BaseException as error:
                mine.set_exception(error)
            with self._lock:
                del self._pending[key]
                self._ready[key] = mine.result()
                if len(self._ready) > self._size:
                    self._ready.popitem(last=False)
        return pending.result()
