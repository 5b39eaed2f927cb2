"""Contract tests for plug-in authors. Each raises `AssertionError`, and needs no key or network."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from numpy.random import default_rng

from agents.offline.provider import Offline
from agents.program import Program
from agents.providers.base import LLMSettings, Provider, Reply, Request
from agents.replies import BadReply
from agents.role import Rejected, Role, RoleContext
from engine.candidate import VALID, Candidate, Evaluation
from engine.graph.steps import ChainContext, ChainStep, PopulationStep, Router, StepContext
from engine.progress import Progress
from engine.runs.store import Store
from engine.scoring.brief import diving_brief
from engine.scoring.selfcheck import self_check
from engine.settings import SandboxSettings
from engine.tasks.base import Site
from engine.tasks.diving import Diving, DivingSettings
from sandbox.errors import Misconduct
from solver_adapters.dive import PAPER
from solver_adapters.generators import cauctions

_BRIEF = diving_brief(PAPER, {}, {}, {})
_SIZES = (0, 1, 6)
"""Of the population. The first generation has none."""


def check_role(role: Role) -> None:
    """It copes with any population and draft, keeps to its `calls`, and repeats."""

    async def propose(size: int, draft: Program | None, error: str | None) -> Any:
        programs, rng, asked = [c.program for c in _population(size)], Random(0), []

        async def complete(request: Request) -> Reply:
            asked.append(request.prompt)
            return await Offline(LLMSettings()).complete(request)

        context = RoleContext(
            brief=_BRIEF,
            rng=rng,
            draft=draft,
            error=error,
            place=0,
            visit=1,
            parents=lambda count: programs[:count],
            champion=lambda: next(iter(programs), None),
            setbacks=[],
            notes=[],
            remember=lambda _: None,
            complete=complete,
        )
        try:
            proposal = await role.propose(context)
        except (BadReply, Rejected):
            proposal = None
        assert proposal is None or isinstance(proposal, Program), "it must return a Program or None"
        assert len(asked) <= role.calls, f"it made {len(asked)} calls, and `calls` is {role.calls}"
        return proposal, asked

    json.dumps(role.model_dump(mode="json"))
    draft = _population(1)[0].program
    for size in _SIZES:
        for state in ((None, None), (draft, None), (draft, "error: ZeroDivisionError")):
            asyncio.run(_twice(propose, size, *state))


def check_step(step: PopulationStep | ChainStep | Router) -> None:
    """It copes with any population, and repeats. One in a chain meets a small diving task."""

    async def select(step: PopulationStep, size: int) -> list[int]:
        members = _population(size)
        others = dict.fromkeys(step.reads, members)
        chosen = await step.select(StepContext(members[:3], members[3:], Random(0), others))
        assert all(c in members for c in chosen), "it must return candidates that it was given"
        return [candidate.id for candidate in chosen]

    json.dumps(step.model_dump(mode="json"))
    if isinstance(step, PopulationStep):
        for size in _SIZES:
            asyncio.run(_twice(select, step, size))
        return
    with TemporaryDirectory() as name, Store(Path(name, "run")) as store, Progress() as progress:
        for seed in range(6):
            Path(name, f"{seed}.lp").write_text(cauctions(default_rng(seed), 40, 150))
        site = Site(Path(name, "run"), store, 0, 1, SandboxSettings(backend="process"), progress)
        task = Diving(DivingSettings(instances=name, lp="scip"), site)
        with task.sandboxed():
            asyncio.run(_check_in_chain(step, task))


def check_provider(provider: Provider) -> None:
    """It answers two requests at once. Point it at a test server: the calls are real."""

    async def ask() -> None:
        request = Request("You write Python.", "Write a function.", _BRIEF, (), 0)
        replies = await asyncio.gather(
            *(provider.complete(replace(request, seed=s)) for s in (0, 1))
        )
        await provider.aclose()
        for reply in replies:
            assert isinstance(reply, Reply), "it must give a Reply"
            assert isinstance(reply.text, str), "a reply's text must be a str"
            counted = reply.input_tokens > 0 or not provider.is_llm
            assert counted, "it must report its tokens, or no budget can hold"

    assert provider.label, "it needs a label"
    asyncio.run(ask())


def check_backend(name: str, **options: Any) -> None:
    """It contains the hostile scorers of `engine doctor`. `name` is as in a graph."""
    _, checks = self_check(SandboxSettings(backend=name, options=options), lambda _: None)
    faults = [f"{check.name}: {check.fault}" for check in checks if check.fault]
    assert not faults, "; ".join(faults)


async def _check_in_chain(step: ChainStep | Router, task: Diving) -> None:
    async def visit(population: list[Candidate]) -> Any:
        context = ChainContext(task, population, Random(0), lambda _: None, population)
        if isinstance(step, Router):
            choice = await step.choose(["a", "b"], context)
            assert choice in ("a", "b"), "it must choose one of the targets"
            return choice
        try:
            program, evaluation = await step.judge(_population(1)[0].program, context)
        except Misconduct:
            return None
        assert isinstance(program, Program), "it must return a Program and an Evaluation"
        assert evaluation.is_sound, "a valid Evaluation needs a finite score and gaps"
        return program, evaluation

    await task.prepare()
    members = [replace(c, evaluation=await task.score(c.code)) for c in _population(3)]
    for population in ([], members):
        await _twice(visit, population)


async def _twice(work: Callable[..., Awaitable[Any]], *arguments: Any) -> None:
    first, second = [await work(*arguments) for _ in range(2)]
    assert first == second, "it does not repeat; draw on context.rng alone, and keep no state"


def _population(size: int) -> list[Candidate]:
    def member(number: int) -> Candidate:
        code = (
            f"def myheurdiving(candsfrac, obj):\n    return candsfrac - 0.0{number} * obj, True\n"
        )
        gaps, metrics = (float(number), 1.0), {"steps": 9.0 - number, "up": 1.0, "work": 99.0}
        mean = sum(gaps) / 2
        evaluation = Evaluation(VALID, "", gaps, mean, {"all": mean}, metrics=metrics)
        return Candidate(number, 1, code, "An example.", evaluation, (), ("a",))

    return [member(number) for number in range(1, size + 1)]
