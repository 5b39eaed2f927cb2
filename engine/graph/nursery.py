"""Make each offspring once, within the run's time, and keep it."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from random import Random

from engine.candidate import Candidate
from engine.graph.blame import BudgetSpent
from engine.graph.chain import CompiledChain, Generation, Offspring
from engine.graph.model import Graph
from engine.runs.meter import Meter
from engine.runs.store import Store
from engine.tasks.base import Task


class Nursery:
    def __init__(
        self,
        graph: Graph,
        task: Task,
        meter: Meter,
        store: Store,
        on_candidate: Callable[[Candidate, bool], None],
        announce: Callable[[str], None],
    ) -> None:
        """`on_candidate` is told of each candidate, and whether it is new to the store."""
        self._seed, self._store, self._on_candidate = graph.settings.seed, store, on_candidate
        self._means = task, meter, announce
        self._chains = {name: CompiledChain(chain) for name, chain in graph.chains.items()}
        self._began = time.monotonic() - (store.fact("seconds", float) or 0.0)
        minutes = graph.settings.budget.minutes
        self._deadline = minutes and self._began + 60 * minutes
        self._member = lru_cache(512)(store.candidate)

    @property
    def seconds(self) -> float:
        """Spent on the search, over all sittings."""
        return time.monotonic() - self._began

    def members(self, numbers: Iterable[int]) -> list[Candidate]:
        """Of finished candidates."""
        return [candidate for candidate in map(self._member, numbers) if candidate]

    async def make(self, number: int, chain: str, generation: Generation) -> Candidate | None:
        """None if time or money has run out."""
        if candidate := self._store.candidate(number):
            self._on_candidate(candidate, False)
            return candidate
        if self._deadline and time.monotonic() >= self._deadline:
            return None
        rng = Random(f"{self._seed}/{number}")
        with suppress(BudgetSpent, TimeoutError):
            async with asyncio.timeout_at(self._deadline):
                offspring = Offspring(number, generation, rng, chain, *self._means)
                candidate = await self._chains[chain].run(offspring)
            self._store.add_candidate(candidate)
            self._on_candidate(candidate, True)
        self._store.set_fact("seconds", self.seconds)
        return candidate
