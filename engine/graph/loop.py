"""The outer level: a LangGraph state machine over the population.

There is no checkpoint. A resumed run walks the graph again from the start, and finds every
finished offspring, reply and dive in the store, so it arrives at the same state for free.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from random import Random
from textwrap import shorten
from typing import TypedDict, cast

from langgraph.graph import StateGraph
from langsmith import tracing_context

from engine.candidate import Candidate
from engine.errors import EngineError
from engine.graph.chain import CompiledChain, Generation, Offspring
from engine.graph.parents import POOLS
from engine.graph.routing import Condition, add_edges
from engine.graph.spec import Breed, Graph
from engine.graph.steps import PopulationStep, StepContext
from engine.runs.meter import BudgetSpent, Meter
from engine.runs.store import Store
from engine.scoring.diving import DivingTask

_LEAST_IN_FLIGHT = 64
_SETBACKS_SHOWN = 3


class LoopState(TypedDict, total=False):
    population: list[int]
    offspring: list[int]
    """Valid, and not yet seen by a population step."""
    failed: list[int]
    """A few of the last generation."""
    issued: int
    """Candidates are numbered from 1 to this."""
    generation: int
    best: float | None
    improved_in: int
    cut_short: bool
    """Time, money or tokens ran out in the middle of a generation."""


class Loop:
    def __init__(
        self,
        graph: Graph,
        task: DivingTask,
        meter: Meter,
        store: Store,
        on_candidate: Callable[[Candidate, bool], None],
        announce: Callable[[str], None],
    ) -> None:
        """`on_candidate` is told of each candidate, and whether it is new to the store."""
        self._settings = graph.settings
        self._task = task
        self._meter = meter
        self._store = store
        self._on_candidate = on_candidate
        self._announce = announce
        self._chains = {name: CompiledChain(chain) for name, chain in graph.chains.items()}
        self._earlier_seconds = store.fact("seconds", float) or 0.0
        self._began = time.monotonic()
        builder = StateGraph(LoopState)
        for name, node in graph.nodes.items():
            if isinstance(node, Breed):
                builder.add_node(name, partial(self._breed, node))
            else:
                builder.add_node(name, partial(self._select, name, node))
        add_edges(builder, graph.routes, self._conditions())
        self.graph = builder.compile()

    @property
    def seconds(self) -> float:
        """Spent on the search, over all sittings."""
        return self._earlier_seconds + time.monotonic() - self._began

    async def run(self) -> LoopState:
        start = LoopState(
            population=[],
            offspring=[],
            failed=[],
            issued=0,
            generation=0,
            best=None,
            improved_in=0,
            cut_short=False,
        )
        # An inherited LANGSMITH_TRACING would otherwise upload the run.
        with tracing_context(enabled=False):
            # The graph was checked to end with its budget, so steps need no limit of their own.
            final = await self.graph.ainvoke(start, {"recursion_limit": sys.maxsize})
        return cast(LoopState, final)

    def members(self, numbers: Iterable[int]) -> list[Candidate]:
        return [candidate for candidate in map(self._store.candidate, numbers) if candidate]

    def _conditions(self) -> dict[str, Condition]:
        patience = self._settings.patience
        return {
            "budget_left": lambda state: self._room(state) > 0,
            "budget_spent": lambda state: self._room(state) <= 0,
            "stagnating": lambda state: state["generation"] - state["improved_in"] >= patience,
        }

    def _room(self, state: LoopState) -> int:
        most = self._settings.budget.candidates or sys.maxsize
        return 0 if state["cut_short"] else most - state["issued"]

    async def _breed(self, node: Breed, state: LoopState) -> LoopState:
        count = min(node.count, self._room(state))
        if count <= 0:
            return {}
        numbers = range(state["issued"] + 1, state["issued"] + count + 1)
        generation = state["generation"] + 1
        missing = set(numbers)
        for candidate in self.members(numbers):
            missing.remove(candidate.id)
            self._on_candidate(candidate, False)
        if missing:
            await self._make(sorted(missing), self._snapshot(node, state), self._chains[node.chain])
        made = self.members(numbers)
        valid = [candidate for candidate in made if candidate.evaluation.valid]
        update = LoopState(
            offspring=state["offspring"] + [candidate.id for candidate in valid],
            failed=[c.id for c in made if not c.evaluation.valid][:_SETBACKS_SHOWN],
            issued=numbers[-1],
            generation=generation,
            cut_short=len(made) < count,
        )
        best = min((candidate.fitness for candidate in valid), default=None)
        if best is not None and (state["best"] is None or best < state["best"]):
            update |= LoopState(best=best, improved_in=generation)
        return update

    def _snapshot(self, node: Breed, state: LoopState) -> Generation:
        population, pending = self.members(state["population"]), self.members(state["offspring"])
        setbacks = [
            f"{shorten(c.description, 400)} ({c.evaluation.status}: {c.evaluation.message[:200]})"
            for c in self.members(state["failed"])
        ]
        # With no population yet, the offspring so far stand in for it.
        parents = POOLS[node.parents](population or pending)
        shown = setbacks if self._settings.evidence else None
        return Generation(
            state["generation"] + 1, state["issued"] + 1, population, pending, parents, shown
        )

    async def _make(self, numbers: list[int], generation: Generation, chain: CompiledChain) -> None:
        """Offspring travel at the same time, so that one solves while another waits for a model."""
        waiting = iter(numbers)

        async def make_in_turn() -> None:
            for number in waiting:
                rng = Random(f"{self._settings.seed}/{number}")
                offspring = Offspring(
                    number, generation, rng, self._task, self._meter, self._announce
                )
                with suppress(BudgetSpent):
                    self._store.add_candidate(candidate := await chain.run(offspring))
                    self._store.set_fact("seconds", self.seconds)
                    self._on_candidate(candidate, True)

        minutes = self._settings.budget.minutes
        seconds_left = None if minutes is None else 60 * minutes - self.seconds
        if seconds_left is not None and seconds_left <= 0:
            return
        in_flight = max(_LEAST_IN_FLIGHT, 4 * self._settings.llm.concurrency)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds_left), asyncio.TaskGroup() as group:
                    for _ in numbers[:in_flight]:
                        group.create_task(make_in_turn())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from errors.exceptions[0].__cause__
        self._store.set_fact("seconds", self.seconds)

    async def _select(self, name: str, node: PopulationStep, state: LoopState) -> LoopState:
        rng = Random(f"{self._settings.seed}/{name}/{state['generation']}")
        context = StepContext(
            self.members(state["population"]), self.members(state["offspring"]), rng
        )
        try:
            survivors = [candidate.id for candidate in await node.select(context)]
        except Exception as error:  # A plug-in can raise anything; say whose fault it is.
            raise EngineError(
                f"step {type(node).__name__} at node {name} raised {error!r}"
            ) from error
        return LoopState(population=survivors, offspring=[])
