"""The inner level: a chain is a subgraph that one offspring travels alone."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any, TypedDict

from langgraph.errors import GraphRecursionError
from langgraph.graph import StateGraph
from langgraph.runtime import Runtime

from agents.program import Program
from agents.providers.base import Reply, Request
from agents.replies import BadReply
from agents.role import MAX_NOTE_CHARACTERS, Rejected, Role, RoleContext
from engine.candidate import DROPPED, SCREENED, Candidate, Evaluation, by_fitness
from engine.graph import wiring
from engine.graph.blame import blamed, expect
from engine.graph.model import Chain
from engine.graph.parents import ParentPool
from engine.graph.routing import Condition, add_edges
from engine.graph.steps import ChainContext, ChainStep, Router
from engine.runs.meter import Meter
from engine.tasks.base import Task
from sandbox.errors import Misconduct

MAX_CHAIN_STEPS = 50
_NOTES_KEPT, _NOTES_SHOWN = 3, 10


class ChainState(TypedDict):
    candidate: int
    valid: bool
    choice: str
    """A router's."""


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
    history: list[Candidate]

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
    chain: str
    task: Task
    meter: Meter
    announce: Callable[[str], None]
    draft: Program | None = None
    failure: Evaluation | None = None
    result: tuple[Program, Evaluation] | None = None
    """The fittest valid draft so far, or the last tuned one."""
    parents: list[int] = field(default_factory=list)
    trail: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    calls: int = 0
    cost: float = 0.0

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
            notes=[note for c in self.generation.history for note in c.notes][-_NOTES_SHOWN:],
            remember=lambda note: self.notes.append(str(note)[:MAX_NOTE_CHARACTERS]),
            complete=self._complete,
        )
        try:
            with blamed("role", role, name, BadReply, Rejected):
                proposal = await role.propose(context)
                expect(proposal is None or _is_program(proposal), "must return a Program")
        except BadReply as bad:
            self.draft, self.failure = bad.draft or self.draft, Evaluation(bad.status, str(bad))
            return
        except Rejected as reason:
            self.failure = Evaluation(SCREENED, str(reason))
            raise _Ended from None
        if proposal is None:
            self.trail.pop()
            raise _Ended
        self.draft, self.failure = Program(proposal.code, proposal.description), None

    async def visit_step(self, name: str, step: ChainStep) -> None:
        self.trail.append(name)
        if self.failure or not self.draft:
            return
        try:
            with blamed("step", step, name, Misconduct):
                self.draft, evaluation = await step.judge(self.draft, self._context())
                sound = _is_program(self.draft) and isinstance(evaluation, Evaluation)
                expect(sound, "must return a Program and an Evaluation")
                expect(evaluation.is_sound, "must give a valid Evaluation a finite score and gaps")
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

    async def visit_router(self, name: str, router: Router, targets: list[str]) -> str:
        self.trail.append(name)
        with blamed("step", router, name):
            choice = await router.choose(targets, self._context())
            expect(choice in targets, f"must choose one of {', '.join(targets)}")
        return choice

    def _context(self) -> ChainContext:
        seen = self.generation
        return ChainContext(self.task, seen.population, self.rng, self.announce, seen.history)

    def finished(self) -> Candidate:
        unscored = Evaluation("unscored", "the chain ended before anything was evaluated")
        program, evaluation = self.result or (self.draft or Program(""), self.failure or unscored)
        made = program.code, program.description, evaluation
        return Candidate(
            self.id,
            self.generation.number,
            *made,
            parents=tuple(self.parents),
            trail=tuple(self.trail),
            cost=self.cost,
            notes=tuple(self.notes[-_NOTES_KEPT:]),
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
        node = f"{self.chain}.{self.trail[-1]}"
        reply = await self.meter.complete(self.id, self.calls, node, request)
        self.cost += self.meter.cost(node, reply)
        return reply


def _is_program(value: Any) -> bool:
    return isinstance(value, Program) and {type(value.code), type(value.description)} == {str}


class CompiledChain:
    def __init__(self, chain: Chain) -> None:
        builder = StateGraph(ChainState, context_schema=Offspring)
        for name, node in chain.nodes.items():
            builder.add_node(name, _visitor(name, node, list(chain.routes[name].values())))
        conditions: dict[str, Condition] = {
            "valid": lambda s: s["valid"],
            "invalid": lambda s: not s["valid"],
        }
        for target in (*chain.nodes, wiring.END):
            conditions[f"{wiring.TO} {target}"] = partial(_has_chosen, target)
        add_edges(builder, chain.routes, conditions)
        self.graph = builder.compile()

    async def run(self, offspring: Offspring) -> Candidate:
        """A chain that loops for too long ends with what it has."""
        with suppress(_Ended, GraphRecursionError):
            await self.graph.ainvoke(
                ChainState(candidate=offspring.id, valid=False, choice=""),
                {"recursion_limit": MAX_CHAIN_STEPS},
                context=offspring,
            )
        return offspring.finished()


def _has_chosen(target: str, state: ChainState) -> bool:
    return state["choice"] == target


def _visitor(name: str, node: Role | ChainStep | Router, targets: list[str]) -> Any:
    async def visit(state: ChainState, runtime: Runtime[Offspring]) -> dict[str, Any]:
        offspring = runtime.context
        if isinstance(node, Router):
            return {"choice": await offspring.visit_router(name, node, targets)}
        if isinstance(node, Role):
            await offspring.visit_role(name, node)
        else:
            await offspring.visit_step(name, node)
        return {"valid": offspring.draft is not None and offspring.failure is None}

    return visit
