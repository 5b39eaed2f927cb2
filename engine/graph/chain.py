"""The inner level: a chain is a subgraph that one offspring travels alone."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypedDict

from langgraph.errors import GraphRecursionError
from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from agents.program import Program
from agents.providers.base import ProviderError, Reply, Request
from agents.replies import BadReply
from agents.role import Role, RoleContext
from engine.candidate import DROPPED, Candidate, Evaluation, by_fitness
from engine.errors import EngineError
from engine.graph.parents import ParentPool
from engine.graph.routing import add_edges
from engine.graph.spec import Chain
from engine.graph.steps import ChainContext, ChainStep
from engine.runs.meter import BudgetSpent, Meter
from engine.scoring.diving import DivingTask
from sandbox.errors import Misconduct

MAX_CHAIN_STEPS = 50


class ChainState(TypedDict):
    candidate: int
    valid: bool


class _Ended(Exception):
    """A role has nothing more to propose, or a step has dropped the offspring."""


@dataclass(frozen=True)
class Generation:
    """All that its offspring see of the search."""

    number: int
    first_id: int
    population: list[Candidate]
    pending: list[Candidate]
    """Valid offspring that no population step has seen yet."""
    parents: ParentPool
    setbacks: list[str] | None

    def champion(self) -> Candidate | None:
        members = [*self.population, *self.pending]
        tuned = [member for member in members if member.evaluation.tuned]
        return (
            max(tuned, key=lambda m: m.id) if tuned else min(members, key=by_fitness, default=None)
        )


@dataclass
class Offspring:
    """One candidate in the making. It sees a fixed snapshot and has its own random source."""

    id: int
    generation: Generation
    rng: Random
    task: DivingTask
    meter: Meter
    announce: Callable[[str], None]
    draft: Program | None = None
    failure: Evaluation | None = None
    result: tuple[Program, Evaluation] | None = None
    """The fittest valid draft so far, or the last tuned one."""
    parents: list[int] = field(default_factory=list)
    trail: list[str] = field(default_factory=list)
    calls: int = 0

    async def visit_role(self, name: str, role: Role) -> None:
        self.trail.append(name)
        context = RoleContext(
            brief=self.task.brief,
            rng=self.rng,
            draft=self.draft,
            error=f"{self.failure.status}: {self.failure.message}" if self.failure else None,
            place=self.id - self.generation.first_id,
            visit=self.trail.count(name),
            parents=self._draw_parents,
            champion=self._take_champion,
            setbacks=self.generation.setbacks,
            complete=self._complete,
        )
        try:
            proposal = await role.propose(context)
        except BadReply as bad:
            self.failure = Evaluation(bad.status, str(bad))
            return
        except (BudgetSpent, ProviderError, EngineError):
            raise
        except Exception as error:  # A plug-in can raise anything; say whose fault it is.
            raise EngineError(
                f"role {type(role).__name__} at node {name} raised {error!r}"
            ) from error
        if proposal is None:
            self.trail.pop()
            raise _Ended
        if not isinstance(proposal, Program):
            raise EngineError(f"role {type(role).__name__} at node {name} must return a Program")
        self.draft, self.failure = Program(proposal.code, proposal.description), None

    async def visit_step(self, name: str, step: ChainStep) -> None:
        self.trail.append(name)
        if self.failure or not self.draft:
            return
        context = ChainContext(self.task, self.generation.population, self.rng, self.announce)
        try:
            self.draft, evaluation = await step.judge(self.draft, context)
        except Misconduct as refusal:
            evaluation = Evaluation(refusal.status, str(refusal))
        if not evaluation.valid:
            self.failure = evaluation
            if evaluation.status in DROPPED:
                raise _Ended
            return
        self.draft = evaluation.of(self.draft)
        if not self.result or evaluation.tuned or evaluation.fitness < self.result[1].fitness:
            self.result = self.draft, evaluation

    def finished(self) -> Candidate:
        unscored = Evaluation("unscored", "the chain ended before anything was evaluated")
        program, evaluation = self.result or (self.draft or Program(""), self.failure or unscored)
        made = program.code, program.description, evaluation
        return Candidate(
            self.id, self.generation.number, *made, tuple(self.parents), tuple(self.trail)
        )

    def _take_champion(self) -> Program | None:
        if champion := self.generation.champion():
            self.parents.append(champion.id)
        return champion.program if champion else None

    def _draw_parents(self, count: int) -> list[Program]:
        drawn = self.generation.parents.draw(count, self.rng)
        self.parents += [parent.id for parent in drawn]
        return [parent.program for parent in drawn]

    async def _complete(self, request: Request) -> Reply:
        self.calls += 1
        return await self.meter.complete(self.id, self.calls, self.trail[-1], request)


class CompiledChain:
    def __init__(self, chain: Chain) -> None:
        builder = StateGraph(ChainState, context_schema=Offspring)
        for name, node in chain.nodes.items():
            builder.add_node(name, _visitor(name, node))
        conditions = {"valid": lambda s: s["valid"], "invalid": lambda s: not s["valid"]}
        add_edges(builder, chain.routes, conditions)
        self.graph = builder.compile()

    async def run(self, offspring: Offspring) -> Candidate:
        """A chain that loops for too long ends with what it has."""
        with suppress(_Ended, GraphRecursionError):
            await self.graph.ainvoke(
                ChainState(candidate=offspring.id, valid=False),
                {"recursion_limit": MAX_CHAIN_STEPS},
                context=offspring,
            )
        return offspring.finished()


def _visitor(name: str, node: Role | ChainStep) -> Any:
    async def visit(state: ChainState, runtime: Runtime[Offspring]) -> dict[str, bool]:
        offspring = runtime.context
        if isinstance(node, Role):
            await offspring.visit_role(name, node)
        else:
            await offspring.visit_step(name, node)
        return {"valid": offspring.draft is not None and offspring.failure is None}

    return visit
