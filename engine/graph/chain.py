"""The inner level: a chain is a subgraph that one offspring travels alone."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, TypedDict

from langgraph.errors import GraphRecursionError
from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from agents.program import Program
from agents.providers.base import ProviderError, Reply, Request
from agents.replies import BadReply
from agents.role import Role, RoleContext
from engine.candidate import Candidate, Evaluation
from engine.errors import EngineError
from engine.graph.parents import ParentPool
from engine.graph.routing import add_edges
from engine.graph.spec import Chain
from engine.graph.steps import ChainStep
from engine.runs.meter import BudgetSpent, Meter
from engine.scoring.diving import DivingTask

MAX_CHAIN_STEPS = 50


class ChainState(TypedDict):
    candidate: int
    valid: bool


class _Ended(Exception):
    """A role has nothing more to propose."""


@dataclass
class Offspring:
    """One candidate in the making. It sees a fixed snapshot and has its own random source."""

    id: int
    generation: int
    pool: ParentPool
    rng: Random
    task: DivingTask
    meter: Meter
    draft: Program | None = None
    failure: Evaluation | None = None
    result: tuple[Program, Evaluation] | None = None
    """The fittest valid draft so far."""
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
            visit=self.trail.count(name),
            parents=self._draw_parents,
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
        self.draft, self.failure = replace(proposal, fitness=None), None

    async def visit_step(self, name: str, step: ChainStep) -> None:
        self.trail.append(name)
        if self.failure or not self.draft:
            return
        self.draft, evaluation = await step.judge(self.draft, self.task)
        if not evaluation.valid:
            self.failure = evaluation
            return
        self.draft = replace(self.draft, fitness=evaluation.fitness)
        if not self.result or evaluation.fitness < self.result[1].fitness:
            self.result = self.draft, evaluation

    def finished(self) -> Candidate:
        unscored = Evaluation("unscored", "the chain ended before anything was evaluated")
        program, evaluation = self.result or (self.draft or Program(""), self.failure or unscored)
        lineage = tuple(self.parents), tuple(self.trail)
        return Candidate(
            self.id, self.generation, program.code, program.description, evaluation, *lineage
        )

    def _draw_parents(self, count: int) -> list[Program]:
        drawn = self.pool.draw(count, self.rng)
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
