"""Those who ask for the same result at the same time wait for one computation."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Sharing(Generic[Key, Value]):
    def __init__(self) -> None:
        self._running: dict[Key, asyncio.Task[Value]] = {}
        self._waiting: Counter[Key] = Counter()

    async def of(self, key: Key, compute: Callable[[], Coroutine[Any, Any, Value]]) -> Value:
        """One that stops waiting does not take the result from the others."""
        if not (running := self._running.get(key)):
            running = self._running[key] = asyncio.create_task(compute())
        self._waiting[key] += 1
        try:
            return await asyncio.shield(running)
        finally:
            self._waiting[key] -= 1
            if not self._waiting[key]:
                del self._waiting[key], self._running[key]
                running.cancel()
