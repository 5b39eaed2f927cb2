"""The outer level: a LangGraph state machine over the populations.

There is no checkpoint. A resumed run walks the graph again from the start, and finds every
finished offspring, reply and trial in the store, so it arrives at the same state for free.
"""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from itertools import chain, islice
from random import Random
from textwrap import shorten
from typing import TypedDict, cast

from langgraph.graph import StateGraph
from langsmith import tracing_context

from engine.candidate import Candidate
from engine.graph.blame import blamed, expect
from engine.graph.chain import Generation
from engine.graph.model import Breed, Graph, Select
from engine.graph.nursery import Nursery
from engine.graph.routing import Condition, add_edges
from engine.graph.steps import StepContext

_LEAST_IN_FLIGHT = 64
_SETBACKS_SHOWN = 3
_HISTORY = 100


class LoopState(TypedDict):
    populations: dict[str, list[int]]
    offspring: dict[str, list[int]]
    """By population: valid, and not yet seen by a step."""
    failed: list[int]
    """A few of the last generation."""
    history: list[int]
    issued: int
    """Candidates are numbered from 1 to this."""
    generation: int
    best: float | None
    improved_in: int
    cut_short: bool
    """Time, money or tokens ran out in the middle of a generation."""


class Loop:
    def __init__(self, graph: Graph, nursery: Nursery) -> None:
        self._graph, self._settings = graph, graph.settings
        self._nursery, self._members = nursery, nursery.members
        builder = StateGraph(LoopState)
        for name, node in graph.nodes.items():
            if isinstance(node, Select):
                builder.add_node(name, partial(self._select, name, node))
            else:
                builder.add_node(name, partial(self._flow if node.window else self._breed, name))
        add_edges(builder, graph.routes, self._conditions())
        self.graph = builder.compile()

    async def run(self) -> tuple[list[Candidate], bool]:
        """The members of all populations at the end, and whether the search was cut short."""
        start = LoopState(
            populations={node.population: [] for node in self._graph.nodes.values()},
            offspring={node.population: [] for node in self._graph.nodes.values()},
            failed=[],
            history=[],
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
        return self._members(chain(*final["populations"].values())), final["cut_short"]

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

    def _order(self, name: str, state: LoopState) -> tuple[Breed, range]:
        node, first = cast(Breed, self._graph.nodes[name]), state["issued"] + 1
        return node, range(first, first + min(node.count, self._room(state)))

    async def _breed(self, name: str, state: LoopState) -> LoopState:
        """Offspring travel at the same time, so that one solves while another waits for a model."""
        node, numbers = self._order(name, state)
        if not numbers:
            return state
        snapshot = self._snapshot(name, state, state["generation"] + 1, numbers[0])
        waiting, made = iter(numbers), dict[int, Candidate | None]()

        async def make_in_turn() -> None:
            for number in waiting:
                made[number] = await self._nursery.make(number, node.chain, snapshot)

        async with _together() as group:
            for _ in numbers[: max(_LEAST_IN_FLIGHT, 4 * self._settings.llm.concurrency)]:
                group.create_task(make_in_turn())
        return _with(state | {"failed": []}, node, [made[number] for number in numbers])

    async def _flow(self, name: str, state: LoopState) -> LoopState:
        """Steady state: offspring k sees the results up to k - window, each after its selection."""
        node, numbers = self._order(name, state)
        window, selection = node.window or 1, self._graph.selections[name]
        first_generation, waiting = state["generation"] + 1, iter(numbers)
        travelling: deque[asyncio.Task[Candidate | None]] = deque()
        async with _together() as group:
            while True:
                for number in islice(
                    waiting, 0 if state["cut_short"] else window - len(travelling)
                ):
                    generation = first_generation + (number - numbers[0]) // window
                    snapshot = self._snapshot(name, state, generation, numbers[0])
                    offspring = self._nursery.make(number, node.chain, snapshot)
                    travelling.append(group.create_task(offspring))
                if not travelling:
                    return state
                state = _with(state, node, [await travelling.popleft()])
                state = await self._select(f"{name}.{state['issued']}", selection, state)

    def _snapshot(self, name: str, state: LoopState, number: int, first_id: int) -> Generation:
        home = self._graph.nodes[name].population
        population = self._members(state["populations"][home])
        pending = self._members(state["offspring"][home])
        setbacks = [
            f"{shorten(c.description, 400)} ({c.evaluation.status}: {c.evaluation.message[:200]})"
            for c in self._members(state["failed"])
        ]
        # With no population yet, the offspring so far stand in for it.
        with blamed("parent pool", pool := self._graph.parents[name], name):
            parents = pool(population or pending)
        shown = setbacks if self._settings.evidence else None
        history = self._members(state["history"])
        return Generation(number, first_id, population, pending, parents, shown, history)

    async def _select(self, name: str, node: Select, state: LoopState) -> LoopState:
        rng = Random(f"{self._settings.seed}/{name}/{state['generation']}")
        everyone = {home: self._members(ids) for home, ids in state["populations"].items()}
        offspring = self._members(state["offspring"][node.population])
        known = {candidate.id for candidate in chain(offspring, *everyone.values())}
        context = StepContext(everyone[node.population], offspring, rng, everyone)
        with blamed("step", node.step, name.partition(".")[0]):
            survivors = [candidate.id for candidate in await node.step.select(context)]
            expect(known.issuperset(survivors), "must return candidates that it was given")
        return state | {
            "populations": state["populations"] | {node.population: survivors},
            "offspring": state["offspring"] | {node.population: []},
        }


def _with(state: LoopState, node: Breed, results: list[Candidate | None]) -> LoopState:
    """The state after these offspring. None is one that the budget did not let finish."""
    made = [candidate for candidate in results if candidate]
    valid = [candidate for candidate in made if candidate.evaluation.valid]
    failed = [c.id for c in made if not c.evaluation.valid][:_SETBACKS_SHOWN]
    pending = state["offspring"][node.population] + [candidate.id for candidate in valid]
    state = state | {
        "offspring": state["offspring"] | {node.population: pending},
        "failed": (state["failed"] + failed)[-_SETBACKS_SHOWN:],
        "history": (state["history"] + [candidate.id for candidate in made])[-_HISTORY:],
        "issued": state["issued"] + len(results),
        "generation": max([state["generation"], *(candidate.generation for candidate in made)]),
        "cut_short": state["cut_short"] or len(made) < len(results),
    }
    best = min((candidate.fitness for candidate in valid), default=None)
    if best is not None and (state["best"] is None or best < state["best"]):
        return state | {"best": best, "improved_in": state["generation"]}
    return state


@asynccontextmanager
async def _together() -> AsyncIterator[asyncio.TaskGroup]:
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
